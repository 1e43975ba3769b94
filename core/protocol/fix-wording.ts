import { sum } from "./figures.ts";
import type { Fix } from "./fix.ts";
import type { Report } from "./report.ts";
import { counted } from "./wording.ts";

// The words about fixes that the terminal and the site share.

const TASKS_NAMED = 12;

export const NOT_THE_AGENTS = "No change to the agent will mend these.";

/** The number is what `retest --fix` takes. */
export type NumberedFix = Fix & { number: number };

export function splitFixes({ fixes = [] }: Report): { agents: NumberedFix[]; others: NumberedFix[] } {
  const numbered = fixes.map((fix, index) => ({ ...fix, number: index + 1 }));
  return {
    agents: numbered.filter(({ owner }) => owner === "agent"),
    others: numbered.filter(({ owner }) => owner !== "agent"),
  };
}

/** Such as "19 runs of 9 tasks. Mending it would add at most 7.5 points to pass^1." */
export function fixSizeText({ owner, run_ids, task_ids, max_gain }: Fix): string {
  const size = `${counted(run_ids.length, "run")} of ${taskList(task_ids)}.`;
  if (owner !== "agent") return size;
  if (max_gain === 0) return `${size} Mending it alone would gain nothing, since there is another fault too.`;
  return `${size} Mending it would add at most ${(max_gain * 100).toFixed(1)} points to pass^1.`;
}

/** Says how the failures divide. Returns null if there are none. */
export function sharesText({ fixes = [], scored, passed }: Report): string | null {
  const failed = scored - passed;
  if (failed === 0) return null;
  const runsOf = (owner: Fix["owner"]) =>
    sum(fixes.filter((fix) => fix.owner === owner).map(({ run_ids }) => run_ids.length));
  const shares = {
    "the agent's": runsOf("agent"),
    "the customer's": runsOf("user"),
    "the task's": runsOf("task"),
    "the infrastructure's": runsOf("infrastructure"),
  };
  const parts = Object.entries(shares).flatMap(([whose, count]) => (count > 0 ? `${count} ${whose}` : []));
  const unclear = failed - sum(Object.values(shares));
  const all = [...parts, ...(unclear > 0 ? [`${unclear} with too little evidence to say what to change`] : [])];
  return `${counted(failed, "failure")}: ${all.join(", ")}.`;
}

/** Says which tasks fail every time and which only sometimes. A task with one scored trial shows neither. */
export function steadinessText({ tasks }: Report): string | null {
  const failing = tasks.flatMap(({ task_id, trials }) => {
    const count = (wanted: string) => trials.filter(({ verdict }) => verdict === wanted).length;
    const [failed, passed] = [count("failed"), count("passed")];
    return failed > 0 && failed + passed > 1 ? { task_id, isAlways: passed === 0 } : [];
  });
  const sentence = (when: string, always: boolean) => {
    const ids = failing.filter(({ isAlways }) => isAlways === always).map(({ task_id }) => task_id);
    return ids.length > 0 ? [`Failing ${when}: ${taskList(ids, Number.POSITIVE_INFINITY)}.`] : [];
  };
  return [...sentence("every time", true), ...sentence("only sometimes", false)].join(" ") || null;
}

export function taskList(ids: string[], most = TASKS_NAMED): string {
  if (ids.length === 1) return `task ${ids[0]}`;
  return `${ids.length} tasks (${ids.slice(0, most).join(", ")}${ids.length > most ? ", …" : ""})`;
}
