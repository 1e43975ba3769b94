import { reportedOwner } from "../../core/analysis/blame.ts";
import { codeTitle } from "../../core/diagnosis/code-titles.ts";
import { invalidField } from "../../core/protocol/api-error.ts";
import type { ReportedOwner } from "../../core/protocol/cause.ts";
import { isBuiltIn } from "../../core/protocol/dataset.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import type { RunFilters, RunPage } from "../../core/protocol/run-list.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { listDatasets } from "../../store/datasets.ts";
import { type FilterValue, filterValues } from "../../store/filter-values.ts";
import { countNotIndexed, listRunRows } from "../../store/run-list.ts";
import type { RunRow } from "../../store/run-row.ts";
import { requireTrialSet } from "../../store/trial-sets.ts";
import { currentRun } from "../find-run.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";

const OWNER_TITLES: Record<ReportedOwner, string> = {
  agent: "The agent",
  user: "The customer",
  task: "The task",
  infrastructure: "The infrastructure",
  unclear: "Unclear",
};

const POLICY_TITLES = new Map(
  REGISTRY.builds.flatMap(({ policyRules = [] }) => policyRules.map(({ code, title }) => [code, title])),
);

export const runListEndpoints: Endpoint[] = [
  endpoint(ROUTES.listRuns, async ({ c, db, caller, query }) => {
    const { trial_set_id, text, finding, tool } = query;
    if (text !== undefined && trial_set_id === undefined)
      throw invalidField("text", "Words are searched within one trial set. Give its id as trial_set_id.");
    const { rows, nextCursor } = await listRunRows(db, caller, query);
    const current = await Promise.all(rows.map((row) => currentRun(c.env, caller, row)));
    const runs = current
      .filter((run) => run !== undefined)
      .filter((run) => run.status === (query.status ?? run.status));
    const causes = rows.flatMap((row) => (row.causeCode ? [[row.id, listedCause(row, row.causeCode)]] : []));
    const summaries = rows.flatMap(({ id, summary }) => (summary ? [[id, summary]] : []));
    return {
      runs,
      causes: Object.fromEntries(causes),
      summaries: Object.fromEntries(summaries),
      ...((text ?? finding ?? tool) && { not_indexed: await countNotIndexed(db, caller, trial_set_id) }),
      next_cursor: nextCursor,
    };
  }),

  endpoint(ROUTES.listRunFilters, async ({ db, caller, query: { trial_set_id } }) => {
    const set = trial_set_id === undefined ? undefined : await requireTrialSet(db, caller, trial_set_id);
    const titleOf = (code: string) =>
      set?.rules?.find((rule) => rule.code === code)?.policy ?? POLICY_TITLES.get(code) ?? codeTitle(code);
    const values = await filterValues(db, caller, trial_set_id);
    const { rows: datasets } = await listDatasets(db, caller.accountId, { limit: LIMITS.pageSize });
    const datasetTitle = (id: string) => {
      const dataset = datasets.find((one) => one.id === id);
      if (dataset) return dataset.name ?? `${dataset.scenario_id}, ${dataset.edition}`;
      return isBuiltIn(id) ? "A built-in sample" : id;
    };
    return {
      task_id: titled(values.task_id, (id) => `Task ${id}`).sort(byValue),
      dataset: titled(values.dataset, datasetTitle),
      owner: titled(values.owner, (owner) => OWNER_TITLES[owner as ReportedOwner]),
      cause: titled(values.cause, titleOf),
      finding: titled(values.finding, titleOf),
      tool: titled(values.tool, (name) => name).sort(byValue),
    };
  }),
];

function listedCause(row: RunRow, code: string): RunPage["causes"][string] {
  const owner = row.verdict === "failed" ? reportedOwner(row.causeOwner, row.causeConfidence) : undefined;
  return { code, action_sequence: row.causeAction, owner, decided_by: row.decidedBy ?? "rules" };
}

function titled(values: FilterValue[], titleOf: (value: string) => string): RunFilters["cause"] {
  return values.map((found) => ({ ...found, title: titleOf(found.value) }));
}

function byValue(one: FilterValue, other: FilterValue): number {
  return one.value.localeCompare(other.value, "en", { numeric: true });
}
