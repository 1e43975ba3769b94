import { outputOf } from "../protocol/action.ts";
import type { FinishedAction, FinishedRun, OutputDifference } from "../protocol/finished-run.ts";
import { withMember } from "../protocol/json-members.ts";
import { aborted } from "../protocol/outcome.ts";
import { actionsOf } from "../protocol/trace.ts";
import { toolInputFor } from "./progress.ts";
import { compareOutputs, excerptsOf } from "./recorded-output.ts";
import {
  type Head,
  type Recording,
  type RunContext,
  recordAction,
  recordAnnotation,
  recordEnding,
  recordStart,
} from "./recorder.ts";

export interface Played {
  recordings: Recording[];
  head: Head;
  differences: OutputDifference[];
}

/**
 * Records a finished run's actions as a Durable Object would, one by one. It stops when the run ends or waits for its
 * judge, so the caller must take that turn, or end a run that is still active.
 */
export function playFinished(context: RunContext, { actions, annotations = [] }: FinishedRun, nowMs: number): Played {
  const recordings = recordStart(context, []);
  const head = () => (recordings.at(-1) as Recording).head;
  const isOpen = () =>
    head().progress.outcome.status === "active" && !context.scenario.judge?.isDue(head().progress.state);
  const differences: OutputDifference[] = [];
  for (const action of actions) {
    if (!isOpen()) break;
    if (!action.tool_result && toolInputFor(context.scenario, head().progress, action.request_json, action.actor)) {
      const detail = `Action ${head().progress.count + 1} calls a team's own tool, and has no tool_result.`;
      recordings.push(recordEnding(context, head(), aborted("tools_unavailable", detail), nowMs));
      break;
    }
    const { recording, difference } = recordBeside(context, head(), action, nowMs);
    recordings.push(recording);
    if (difference) differences.push(difference);
    for (const annotation of annotations) {
      if (annotation.action_sequence === head().progress.count && isOpen())
        recordings.push(recordAnnotation(head(), annotation, nowMs));
    }
  }
  return { recordings, head: head(), differences };
}

/** Records an action, with the output that its player really saw if the replay gives another. */
function recordBeside(
  context: RunContext,
  head: Head,
  { request_json, actor, recorded_output, tool_result }: FinishedAction,
  nowMs: number,
): { recording: Recording; difference?: OutputDifference } {
  const toolResultJson = tool_result && JSON.stringify(tool_result);
  const record = (json: string) => recordAction(context, head, json, nowMs, { actor, toolResultJson });
  const recording = record(request_json);
  const [played] = actionsOf(recording.entries);
  const kind = played && recorded_output !== undefined && compareOutputs(recorded_output, played.response);
  if (!kind) return { recording };
  const { action_sequence, response } = played;
  return {
    recording: record(withMember(request_json, "recorded_output", recorded_output)),
    difference: { action_sequence, kind, ...excerptsOf(recorded_output, outputOf(response)) },
  };
}
