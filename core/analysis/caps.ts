import type { CapHit } from "../protocol/report.ts";
import { counted } from "../protocol/wording.ts";

/** The fields of a run's database row that tell which caps it hit. */
export interface CappedRun {
  run_id: string | null;
  reason: string | null;
  /** The outcome's detail. */
  detail: string | null;
  /** How many of the agent's replies stopped at its cap on output. */
  cut_off_replies: number;
}

const AGENT_SETTING = "max_output_tokens";

/** What happened to a run, by the reason of its ending. A cap on all tokens has no one setting. */
const ENDINGS = new Map<string, { what: string; setting?: string }>([
  [
    "output_limit",
    { what: "ended unscored at the command's default cap on the agent's output", setting: AGENT_SETTING },
  ],
  [
    "user_output_limit",
    { what: "ended unscored at the cap on the simulated user's output", setting: "USER_MAX_OUTPUT_TOKENS" },
  ],
  [
    "judge_output_limit",
    { what: "ended unscored at the cap on the judge's output", setting: "JUDGE_MAX_OUTPUT_TOKENS" },
  ],
  ["budget_exhausted", { what: "ended unscored at the cap on the lab's tokens" }],
  ["agent_looped", { what: "failed, with the agent in a loop, at the cap on the lab's tokens" }],
]);
const CUT_OFF = {
  code: "cut_off",
  setting: AGENT_SETTING,
  what: "played on after a reply stopped at the cap on the agent's output",
};

/** Groups runs by the caps that they hit. `settings` are the set's. */
export function capsHit(runs: readonly CappedRun[], settings: Partial<Record<string, string>>): CapHit[] {
  const hits = runs.flatMap((run) => capsOf(run).map((cap) => ({ ...cap, run_id: run.run_id })));
  return [...Map.groupBy(hits, ({ code, setting }) => `${code} ${setting}`).values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const { code, setting, what } = first;
    const value = setting === AGENT_SETTING && settings[setting] ? `=${settings[setting]}` : "";
    return {
      code,
      count: group.length,
      run_ids: group.flatMap(({ run_id }) => run_id ?? []),
      setting,
      message: `${counted(group.length, "run")} ${what} (${setting}${value}).`,
    };
  });
}

function capsOf({ reason, detail, cut_off_replies }: CappedRun): (typeof CUT_OFF)[] {
  const ending = reason && ENDINGS.get(reason);
  // The lab says in the detail whether it was the account's tokens that ran out.
  const tokens = detail?.includes("USER_TOKENS_PER_MONTH") ? "USER_TOKENS_PER_MONTH" : "USER_TOKENS_PER_RUN";
  return [...(ending ? [{ code: reason, setting: tokens, ...ending }] : []), ...(cut_off_replies > 0 ? [CUT_OFF] : [])];
}
