import { getTableColumns } from "drizzle-orm";
import { runs } from "../../store/schema.ts";

/** SQL that stores `count` copies of a run's row, with no trace. `changed` has an expression in `n` for some columns. */
export function copiesOf(runId, count, changed = {}) {
  const values = {
    id: "printf('run_%024x', n)",
    retry_key: "NULL",
    token_hash: "NULL",
    stored_bytes: "0",
    started_at: "strftime('%Y-%m-%dT%H:%M:%f000Z', started_at, '+' || n || ' seconds')",
    ...changed,
  };
  const names = Object.values(getTableColumns(runs)).map(({ name }) => name);
  return `WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
    INSERT INTO runs (${names.join()}) SELECT ${names.map((name) => values[name] ?? name).join()}
    FROM runs, numbers WHERE runs.id = '${runId}'`;
}

/** SQL that gives each of those copies the terms that `RARE.others` lists in its row. */
export const COMMON_TERMS = `INSERT INTO run_terms SELECT runs.id, kinds.value, 'common', account_id, started_at
  FROM runs, json_each('["finding", "tool"]') AS kinds WHERE tools = '["common"]'`;

/** Each matches only the oldest run, which is the worst case for a list that is newest first. */
export const RARE = {
  moves: [{ action: "call_tool", name: "rare" }],
  start: { scenario_id: "retail", task_id: "3", participant_code: "rare", agent_metadata: { config_label: "rare" } },
  others: {
    scenario_id: "'missing_apprentice'",
    participant_code: "'P' || (n % 50)",
    config_label: "'config ' || (n % 50)",
    status: "'completed'",
    verdict: "'passed'",
    cause_code: "NULL",
    trial_set_id: "NULL",
    task_id: "'0'",
    dataset: "'ds_' || (n % 2)",
    policy_codes: `'["common"]'`,
    finding_codes: "'[]'",
    tools: `'["common"]'`,
  },
  filters: [
    "scenario_id=retail",
    "participant_code=rare",
    "config_label=rare",
    "status=aborted",
    "verdict=failed",
    "cause=gave_up",
    "task_id=3",
    "owner=agent",
    "finding=gave_up",
    "tool=rare",
  ],
};
