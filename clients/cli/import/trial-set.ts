import { basename, dirname, resolve } from "node:path";
import { maskCredentials } from "../../../core/protocol/credentials.ts";
import { sha256Hex } from "../../../core/protocol/digest.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { TrialSet } from "../../../core/protocol/trial-set.ts";
import type { Client } from "../../../sdk/client.ts";
import { asLabel } from "../../formats/label.ts";
import type { Results } from "../../formats/results/results.ts";
import type { RecordedRun } from "../../formats/results/trials.ts";
import { allSets } from "../all-sets.ts";
import type { ImportTarget } from "./target.ts";

/** Returns the set of an earlier import of the same runs on the same data, or else creates one. */
export async function findOrCreateSet(
  client: Client,
  results: Results<RecordedRun>,
  conditions: ImportTarget["conditions"],
  label: string | undefined,
): Promise<{ set: TrialSet; isNew: boolean }> {
  const { runs, files, secrets } = results;
  const short = (text: string) => asLabel(maskCredentials(text, secrets));
  const { model } = results.agent;
  const task_trials = [...Map.groupBy(runs, ({ task_id }) => task_id).values()].map(({ length }) => length);
  const trials = Math.max(...task_trials);
  const settings = Object.fromEntries(Object.entries(results.settings).map(([name, value]) => [name, short(value)]));
  const plan = {
    ...conditions,
    origin: "import" as const,
    trials,
    task_ids: [...new Set(runs.map(({ task_id }) => task_id))],
    ...(task_trials.some((count) => count < trials) && { task_trials }),
    max_actions: Math.min(results.max_actions, LIMITS.actions),
    agent_metadata: { agent_name: "imported", ...results.agent, ...(model && { model: short(model) }) },
  };
  // The hash is of what was read, so a file that was reformatted, gzipped or split in two is still the same import.
  const source_sha256 = sha256Hex(JSON.stringify([plan, settings, runs.map(({ sha256, doubt }) => [sha256, doubt])]));

  for await (const set of allSets(client, { made_by: "me" })) {
    const isSame = set.origin === "import" && set.settings.source_sha256 === source_sha256;
    if (isSame && set.label === (label ?? set.label)) return { set, isNew: false };
  }

  const [first = ""] = files;
  const name = basename(files.length > 1 || basename(first) === "results.json" ? dirname(resolve(first)) : first);
  const set = await client.createTrialSet({
    ...plan,
    label: label ?? short(name || first),
    settings: { ...settings, source_sha256 },
  });
  return { set, isNew: true };
}
