import { isBuiltIn } from "../../core/protocol/dataset.ts";
import { clipped, counted } from "../../core/protocol/wording.ts";
import { EDITIONS } from "../../scenarios/tau/wire.ts";
import type { Client } from "../../sdk/client.ts";
import type { Dataset } from "../../sdk/wire.ts";
import { FileError } from "../formats/file-error.ts";
import { notice } from "./output.ts";

/** Resolves --dataset to an id. An edition's name means that edition's latest data set for the scenario. */
export async function resolveDataset(client: Client, name: string, scenarioId: string): Promise<string> {
  if (isBuiltIn(name)) return name;
  const [dataset, ...older] = named(await client.listDatasets(), name).filter(
    ({ id, scenario_id }) => id === name || scenario_id === scenarioId,
  );
  if (dataset && older.length > 0) {
    const tasks = Object.values(dataset.task_counts).reduce((sum, count) => sum + count, 0);
    notice(
      `Using ${dataset.id}, with ${counted(tasks, "task")}, the latest for ${scenarioId}. For another, see: tavernbench datasets list`,
    );
  }
  if (dataset) return dataset.id;
  throw new FileError(
    EDITIONS.some((edition) => edition === name)
      ? `The lab has no ${name} data set for ${scenarioId}. Add it with: tavernbench datasets add https://github.com/sierra-research/${name}`
      : `The lab has no data set ${clipped(name, 60)}. Name ${EDITIONS.join(" or ")}, or an id from: tavernbench datasets list`,
  );
}

/** Returns the data sets with this id, or those of the edition with this name that no import has derived. */
export function named(datasets: Dataset[], name: string): Dataset[] {
  return datasets.filter(({ id, edition, derived_from }) => id === name || (edition === name && derived_from === null));
}
