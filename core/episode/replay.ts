import { outputOf, recordedOutputOf } from "../protocol/action.ts";
import { parseSealable, sameJson } from "../protocol/canonical-json.ts";
import type { ReplayResult } from "../protocol/diagnosis.ts";
import { digestOf } from "../protocol/digest.ts";
import type { JsonObject } from "../protocol/json.ts";
import { TRACE_LIMIT } from "../protocol/outcome.ts";
import { parseJsonObject } from "../protocol/parse-json.ts";
import type { Outcome, Run } from "../protocol/run.ts";
import { FAULT_REVISION } from "../protocol/stress.ts";
import { ToolResult } from "../protocol/tool-calls.ts";
import { actionsOf, entriesOf, type TraceEntry } from "../protocol/trace.ts";
import type { ReplayedAction, ReplayedEpisode } from "./capabilities.ts";
import { proveReset, sharedDataDigest } from "./isolation.ts";
import { advance, begin, observe, readPlay } from "./progress.ts";
import type { Scenario } from "./scenario.ts";
import { readToolCall } from "./tool-call.ts";

type Mismatch = NonNullable<ReplayResult["first_mismatch"]>;

/** Plays a trace's actions again in a fresh world, and compares all that the scenario decided. */
export function checkReplay(run: Run, trace: readonly TraceEntry[], scenario: Scenario | undefined): ReplayResult {
  if (!scenario) {
    const { dataset } = run.deterministic_inputs;
    const reason = dataset
      ? `The data set ${dataset} is not here.`
      : "This release does not have the run's scenario build.";
    return { matches: null, first_mismatch: null, reason };
  }
  const { fault_revision = FAULT_REVISION } = run.deterministic_inputs.stress ?? {};
  if (fault_revision !== FAULT_REVISION)
    return {
      matches: null,
      first_mismatch: null,
      reason: "This release does not have the run's revision of tool faults.",
    };
  const mismatch = findMismatch(scenario, run, trace);
  return { matches: mismatch === null, first_mismatch: mismatch };
}

/**
 * Plays a trace again to recover its states, which the trace records only as digests. A caller that has only just
 * recorded it can give the state after each action in `known`, and then nothing is played unless its tools could fail.
 */
export function replay<State>(
  scenario: Scenario<State>,
  run: Run,
  trace: readonly TraceEntry[],
  known?: readonly State[],
): ReplayedEpisode<State> {
  let progress = begin(scenario, run.deterministic_inputs);
  const actions = actionsOf(trace).map(
    ({ action_sequence, actor, request_json, tool_result_json, response }, index): ReplayedAction<State> => {
      const before = progress.state;
      const played: ReturnType<typeof advance<State>> =
        known && !progress.faults
          ? {
              progress: { ...progress, state: known[index] as State },
              response,
              play: readPlay(progress, request_json, actor),
            }
          : advance(scenario, progress, request_json, actor, tool_result_json);
      progress = played.progress;
      const read = readToolCall(played.play.request);
      const { fault, trueStep } = played;
      const trueResponse = trueStep?.ok ? { ok: true as const, result: trueStep.result } : played.response;
      return {
        ...played.play,
        sequence: action_sequence,
        call: read.ok && (!fault || trueStep) ? read.call : null,
        ...(fault && { fault }),
        response: trueResponse,
        // A planted instruction is left out, so that a detector reads a result as it would in a calm run.
        output:
          recordedOutputOf(run, played.play.request) ??
          outputOf(fault === "injection" ? trueResponse : played.response),
        before,
        after: progress.state,
      };
    },
  );
  return { inputs: run.deterministic_inputs, actions, finalState: progress.state, outcome: run.outcome };
}

function findMismatch(scenario: Scenario, run: Run, trace: readonly TraceEntry[]): Mismatch | null {
  let progress = begin(scenario, run.deterministic_inputs);
  const started = entriesOf(trace, "episode_started")[0]?.payload;
  const reset_proof = proveReset(scenario, progress.state);
  // A trace of the first release has no digest of the shared data.
  const shared = started?.shared_data_digest ? sharedDataDigest(scenario) : {};
  const atStart = compare(0, started ?? {}, {
    observation: observe(scenario, progress),
    reset_proof,
    ...shared,
  });
  if (atStart) return atStart;

  const actions = actionsOf(trace);
  for (const action of actions) {
    if (progress.outcome.status !== "active") return { action_sequence: action.action_sequence, field: "outcome" };
    if (!parseJsonObject(action.request_json))
      return { action_sequence: action.action_sequence, field: "request_json" };
    const { tool_result_json } = action;
    if (tool_result_json !== undefined && !ToolResult.safeParse(parseJsonObject(tool_result_json)).success)
      return { action_sequence: action.action_sequence, field: "tool_result_json" };
    const before = progress;
    const played = advance(scenario, before, action.request_json, action.actor, tool_result_json);
    progress = played.progress;
    // The trace limit is the lab's decision, made on top of the scenario's.
    if (progress.outcome.status === "active" && action.outcome.reason === "trace_limit") {
      progress = { ...progress, outcome: TRACE_LIMIT };
    }
    const mismatch = compare(action.action_sequence, action, {
      request: parseSealable(action.request_json),
      before_state_digest: digestOf(before.state),
      before_observation: observe(scenario, before),
      response: played.response,
      after_state_digest: digestOf(progress.state),
      after_observation: observe(scenario, progress),
      outcome: progress.outcome,
    });
    if (mismatch) return mismatch;
  }

  const cleanup = entriesOf(trace, "episode_cleanup")[0]?.payload;
  const cutShort = progress.outcome.status === "active" && run.outcome.status === "aborted" && !run.outcome.passed;
  const outcome: Outcome = cutShort ? run.outcome : progress.outcome;
  return compare(actions.length, cleanup ?? {}, {
    action_count: actions.length,
    final_state_digest: digestOf(progress.state),
    outcome,
    cleanup_proof: { fresh_state_digest: reset_proof.initial_state_digest, ...shared, matches_initial_state: true },
  });
}

function compare(sequence: number, recorded: JsonObject, replayed: JsonObject): Mismatch | null {
  const field = Object.keys(replayed).find((name) => !sameJson(recorded[name], replayed[name]));
  return field ? { action_sequence: sequence, field } : null;
}
