import { findCredential, maskCredentials } from "../../../core/protocol/credentials.ts";
import type { FinishedAction, FinishedRun } from "../../../core/protocol/finished-run.ts";
import { utf8Length } from "../../../core/protocol/json.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { gives } from "../../../scenarios/tau/grade.ts";
import type { Task } from "../../../scenarios/tau/wire.ts";
import { historyLength } from "../datasets/tau2-tasks.ts";
import { conversationOf } from "./results.ts";
import type { RecordedRun } from "./trials.ts";

/** This leaves room in the request for the run's other fields. */
const MAX_RUN_BYTES = LIMITS.importBodyBytes - 64 * 1024;

export interface SendableRun {
  body: FinishedRun;
  isMasked: boolean;
}

/**
 * Makes a run into what the lab is sent. Credentials are masked, and nothing is cut. A run that cannot be sent without
 * risk to its grade ends unscored, and says why.
 */
export function sendableRun(run: RecordedRun, task: Task | undefined, secrets: string[]): SendableRun {
  const { actions: all, ending, settings, ...rest } = conversationOf(run);
  // A simulation begins with its task's history, which the lab plays by itself.
  const skipped = task ? historyLength(task) : 0;
  const actions =
    skipped > 0 ? all.filter(({ request_json }) => !(JSON.parse(request_json).source_index < skipped)) : all;
  const mask = (text: string) => maskCredentials(text, secrets);
  const whole = JSON.stringify(actions);
  const needsMask = secrets.some((secret) => whole.includes(secret)) || findCredential(whole) !== null;
  const masked = needsMask ? actions.map((action) => maskedAction(action, mask)) : actions;
  const body: FinishedRun = {
    ...rest,
    task_id: run.task_id,
    trial: run.trial,
    actions: masked.slice(0, LIMITS.actions),
    ending: { ...ending, detail: ending?.detail && clipped(mask(ending.detail), LIMITS.noteChars - 1) },
    settings: { ...settings, ...(run.doubt && { recorded_doubt: run.doubt }) },
  };
  const isMasked = masked.some(({ request_json }, index) => request_json !== actions[index]?.request_json);
  const unscored = (detail: string, kept: FinishedAction[]): SendableRun => ({
    body: { ...body, actions: kept, ending: { reason: "infrastructure", detail } },
    isMasked,
  });

  if (utf8Length(whole) > MAX_RUN_BYTES) return unscored("Its record is over the 8 MiB that can be imported.", []);
  const tooLong = masked.findIndex(({ request_json }) => utf8Length(request_json) > LIMITS.importMessageBytes);
  if (tooLong >= 0)
    return unscored("Its next message is over the 1 MiB that can be imported.", masked.slice(0, tooLong));
  const says = (sent: FinishedAction[], answer: string) =>
    sent.some(({ request_json }) => {
      const { actor, content } = JSON.parse(request_json);
      return actor !== "user" && typeof content === "string" && gives(content, answer);
    });
  if (isMasked && task?.outputs.some((answer) => says(actions, answer) !== says(masked, answer)))
    return unscored("Masking a credential in it would have changed its grade.", body.actions.slice(0, -1));
  return { body, isMasked };
}

function maskedAction(action: FinishedAction, mask: (text: string) => string): FinishedAction {
  const original = JSON.parse(action.request_json);
  const request = JSON.parse(action.request_json, (_key, value) => (typeof value === "string" ? mask(value) : value));
  const result = action.tool_result && { ...action.tool_result, output: mask(action.tool_result.output) };
  const isChanged =
    JSON.stringify(request) !== JSON.stringify(original) || result?.output !== action.tool_result?.output;
  return {
    ...action,
    request_json: isChanged ? JSON.stringify({ ...request, masked: true }) : action.request_json,
    recorded_output: action.recorded_output && mask(action.recorded_output),
    tool_result: result,
  };
}
