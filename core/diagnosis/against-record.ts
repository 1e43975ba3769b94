import type { ReplayedAction } from "../episode/capabilities.ts";
import { compareOutputs } from "../episode/recorded-output.ts";
import { recordedOutputOf } from "../protocol/action.ts";
import type { Finding } from "../protocol/diagnosis.ts";
import type { Run } from "../protocol/run.ts";
import { splitThought } from "../protocol/thoughts.ts";
import { clipped } from "../protocol/wording.ts";

export const NOT_TRUSTED = "replay_not_trusted";
const REWARD_TOLERANCE = 1e-6;

type Action = Pick<ReplayedAction<unknown>, "sequence" | "actor" | "request" | "response">;

/** The finding's `details.pattern`, by which an import groups the runs that disagree with their file. */
export type Pattern =
  | "other_task"
  | "changed_tool"
  | "other_data"
  | "private_thought"
  | "masked_text"
  | "unexplained"
  | "partial_reward"
  | "no_tool_call"
  | "other_judge";

/**
 * Compares an imported run with what its source recorded. If the result has the code `NOT_TRUSTED`, the run was played
 * in a world that the replay does not reproduce, and no one can fairly be blamed.
 */
export function checkAgainstRecord(
  run: Run,
  actions: readonly Action[],
  isJudged = actions.at(-1)?.actor === "judge",
): Finding | null {
  if (run.origin !== "import") return null;
  const { recorded_doubt } = run.settings;
  if (recorded_doubt) return distrust("other_task", recorded_doubt);
  return checkOutputs(run, actions) ?? checkReward(run, actions, isJudged);
}

/** Whether a recorded reward is a pass, as τ-bench counts them. */
export function isRecordedPass(reward: number): boolean {
  return Math.abs(reward - 1) <= REWARD_TOLERANCE;
}

function checkOutputs(run: Run, actions: readonly Action[]): Finding | null {
  for (const { sequence, request, response } of actions) {
    const recorded = recordedOutputOf(run, request);
    const kind = recorded === undefined ? null : compareOutputs(recorded, response);
    const call = `At action ${sequence}, ${clipped(String(request.name), 60)}`;
    if (kind === "values") return distrust("other_data", `${call} gave other values than it does here.`, sequence);
    if (kind !== "status") continue;
    const what = response.ok ? "was refused, and here it works" : "worked, and here it is refused";
    return distrust("changed_tool", `${call} ${what}.`, sequence);
  }
  return null;
}

function checkReward(
  { settings, outcome: { passed } }: Run,
  actions: readonly Action[],
  isJudged: boolean,
): Finding | null {
  const reward = Number(settings.recorded_reward);
  if (passed === null || Number.isNaN(reward)) return null;
  if (reward !== 0 && !isRecordedPass(reward))
    return remark("partial_reward", `The file records a reward of ${reward}. The lab gives only a pass or a failure.`);
  if (isRecordedPass(reward) === passed) return null;

  const recorded = `The file records a ${passed ? "failure" : "pass"}`;
  const own = actions.filter(({ actor }) => actor === "agent");
  if (isJudged) return remark("other_judge", `${recorded}, and this lab's judge decided otherwise.`);
  if (actions.some(({ request }) => request.masked === true))
    return distrust("masked_text", `${recorded}, and a credential in the run's text was masked.`);
  if (!passed && !actions.some(({ request }) => request.action === "call_tool"))
    return remark("no_tool_call", `${recorded}, which is wrong: the agent never called a tool.`);
  if (!passed && own.some(({ request }) => splitThought(String(request.content ?? "")).thought))
    return distrust("private_thought", `${recorded}. Its grader may have found an answer in a private thought.`);
  return distrust("unexplained", `${recorded}, and the lab cannot tell why.`);
}

function distrust(pattern: Pattern, why: string, action_sequence: number | null = null): Finding {
  const message = `The replay of this run cannot be trusted, so nobody is blamed. ${why}`;
  return { ...remark(pattern, message), code: NOT_TRUSTED, action_sequence };
}

function remark(pattern: Pattern, message: string): Finding {
  const finding = { owner: "infrastructure", action_sequence: null, basis: "rule" } as const;
  return { ...finding, code: "recorded_reward_differs", message, details: { pattern } };
}
