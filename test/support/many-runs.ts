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

/** Each matches only the oldest run, which is the worst case for a list that is newest first. */
export const RARE = {
  start: { scenario_id: "retail", participant_code: "rare", agent_metadata: { config_label: "rare" } },
  others: {
    scenario_id: "'missing_apprentice'",
    participant_code: "'P' || (n % 50)",
    config_label: "'config ' || (n % 50)",
    status: "'completed'",
    verdict: "'passed'",
    cause_code: "NULL",
    trial_set_id: "NULL",
  },
  filters: [
    "scenario_id=retail",
    "participant_code=rare",
    "config_label=rare",
    "status=aborted",
    "verdict=failed",
    "cause=gave_up",
  ],
};
