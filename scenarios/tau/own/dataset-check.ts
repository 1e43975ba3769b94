import { jsonDepth, utf8Length } from "../../../core/protocol/json.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { findSplitsFault } from "../dataset-check.ts";
import type { DatasetContent, Task } from "../wire.ts";
import { ownDomain } from "./domain.ts";

/** Says what is wrong with a team's own data set and where, or returns null. */
export function findOwnDatasetFault(content: DatasetContent): string | null {
  const { domain, tables, splits } = content;
  if (!domain) return "it has no domain, which names the tools";
  if (new Set(domain.tools.map(({ name }) => name)).size < domain.tools.length) return "two tools have one name";
  // The briefing goes into one entry of each trace.
  if (utf8Length(JSON.stringify(domain.tools)) > LIMITS.rowBytes)
    return `the tools' descriptions and schemas are over ${LIMITS.rowBytes / 1024} KiB`;
  if (Object.keys(splits).length === 0) return "it has no tasks";
  for (const [table, records] of Object.entries(tables)) {
    const [id] = records.find(([, text]) => !isRecord(text)) ?? [];
    if (id !== undefined) return `${table}, record ${clipped(id, 60)} is not a JSON object, or is nested too deeply`;
  }
  for (const task of Object.values(splits).flat()) {
    const fault = findTaskFault(task);
    if (fault) return `task ${clipped(task.id, 60)}: ${fault}`;
  }
  return findSplitsFault(ownDomain(content), splits);
}

function isRecord(text: string): boolean {
  return text.startsWith("{") && jsonDepth(text) <= LIMITS.jsonDepth && parseJsonObject(text) !== null;
}

function findTaskFault(task: Task): string | null {
  if (task.initial_data || task.setup || task.assertions)
    return "the lab cannot run a team's functions, so it takes no initial_data, setup or assertions";
  const unplayed = task.actions.find(({ name, result }) => !result && name !== "respond");
  if (unplayed) return `its call of ${clipped(unplayed.name, 60)} has no result`;
  // A run's trace holds the whole task in one entry.
  return utf8Length(JSON.stringify(task)) > LIMITS.rowBytes
    ? `with the records that it changes, it is over ${LIMITS.rowBytes / 1024} KiB`
    : null;
}
