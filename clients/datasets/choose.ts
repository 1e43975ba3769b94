import { type Dataset, isBuiltIn } from "../../protocol/dataset.ts";
import type { Client } from "../../sdk/client.ts";
import { FileError } from "../cli/errors.ts";

/** The id that --dataset means: itself, or for an edition's name, the latest that was added for the scenario. */
export async function resolveDataset(client: Client, name: string, scenarioId: string): Promise<string> {
  if (isBuiltIn(name)) return name;
  const [dataset] = named(await client.listDatasets(), name).filter(
    ({ id, scenario_id }) => id === name || scenario_id === scenarioId,
  );
  if (dataset) return dataset.id;
  throw new FileError(
    `The lab has no such data set for ${scenarioId}. Add a τ-bench checkout with: tavernbench datasets add DIR`,
  );
}

export function named(datasets: Dataset[], name: string): Dataset[] {
  return datasets.filter(({ id, edition, derived_from }) => id === name || (edition === name && derived_from === null));
}
