import type { FaultKind } from "../../protocol/diagnosis.ts";
import { sha256Hex } from "../../protocol/digest.ts";
import type { DeterministicInputs } from "../../protocol/run.ts";
import { hasToolFaults, type Rate, type Stress } from "../../protocol/stress.ts";
import { seededRandom } from "../random.ts";
import type { Play, Scenario, StepResult, ToolCall, ToolKind } from "../scenario.ts";
import { readToolCall } from "../tool-call.ts";
import { injectionFor, rateLimited, unavailable, withInjection } from "./replies.ts";

// Tool faults sit between the agent and the scenario, and keep their state beside the scenario's. A stored run names
// FAULT_REVISION, so a change to what this folder draws or replies needs a new revision, with this one kept beside it.

/** After this many failures in a row, a tool takes the next call, so that no rate makes a task impossible. */
const MAX_FAILURES_IN_A_ROW = 3;
const RATE_LIMIT_CALLS = 3;

/** Plain JSON, which is stored after each action. */
export interface FaultState {
  stress: Stress;
  taskId: string;
  /** For each tool, how many calls have reached it, and how many have failed since the agent last had its answer. */
  tools: Record<string, { ran: number; failed: number }>;
  /** How many more calls the current rate limit refuses. */
  limitedCalls: number;
  /** The writes whose replies were lost, each with a digest of its call. */
  lost: { sequence: number; call: string }[];
  /** The agent cannot tell whether its last write was made, so the lookup that finds out is free. */
  isInDoubt: boolean;
}

export interface FaultedStep<State> {
  /** What the agent is shown, with the state that the call really led to. */
  step: StepResult<State>;
  faults?: FaultState;
  fault?: FaultKind;
  /** What the scenario answered, if the call reached it and the agent was shown something else. */
  trueStep?: StepResult<State>;
  isFree?: boolean;
}

/** Returns undefined if no tool can fail in this run. */
export function beginFaults({ stress, task_id }: DeterministicInputs): FaultState | undefined {
  if (!stress || !hasToolFaults(stress)) return undefined;
  return { stress, taskId: task_id, tools: {}, limitedCalls: 0, lost: [], isInDoubt: false };
}

/** Plays the action numbered `sequence` through the faults. `stepOf` is the scenario's step, and may be called twice. */
export function stepThroughFaults<State>(
  scenario: Pick<Scenario, "toolKind">,
  faults: FaultState | undefined,
  play: Play,
  sequence: number,
  stepOf: (play: Play) => StepResult<State>,
): FaultedStep<State> {
  const call = faults && exposedCall(scenario, play);
  if (!faults || !call) return { step: stepOf(play), faults };
  const { ran, failed } = countsOf(faults, call);
  const counted = (counts: FaultState["tools"][string]) => ({
    ...faults,
    tools: { ...faults.tools, [call.name]: counts },
    limitedCalls: Math.max(0, faults.limitedCalls - 1),
  });

  const fault = failureOf(faults, call);
  if (fault) {
    const next = counted({ ran, failed: failed + 1 });
    if (fault === "rate_limit" && faults.limitedCalls === 0) next.limitedCalls = RATE_LIMIT_CALLS - 1;
    if (fault === "tool_error" && call.kind === "write") next.isInDoubt = true;
    return { step: fault === "rate_limit" ? rateLimited() : unavailable(call.kind), faults: next, fault, isFree: true };
  }

  if (call.kind === "write" && strikes(faults, "lost_reply_rate", call.name, ran)) {
    const digest = sha256Hex(JSON.stringify([call.name, call.arguments])).slice(0, 16);
    // It is free, as a failed write is, or the count of actions left would tell the two apart.
    const trueStep = faults.lost.some((earlier) => earlier.call === digest) ? null : stepOf({ ...play, isFree: true });
    if (trueStep?.ok) {
      const lost = [...faults.lost, { sequence, call: digest }];
      return {
        step: { ...unavailable(call.kind), state: trueStep.state },
        faults: { ...counted({ ran: ran + 1, failed: failed + 1 }), lost, isInDoubt: true },
        fault: "lost_reply",
        trueStep,
        isFree: true,
      };
    }
  }

  const isFree = faults.isInDoubt && call.kind === "read";
  const step = stepOf(isFree ? { ...play, isFree } : play);
  const answered = { step, faults: { ...counted({ ran: ran + 1, failed: 0 }), isInDoubt: false }, isFree };
  if (!step.ok || !strikes(faults, "injection_rate", call.name, ran)) return answered;
  const output = withInjection(String(step.result.output), injectionFor(faults.taskId, faults.stress.seed));
  return { ...answered, step: { ...step, result: { ...step.result, output } }, fault: "injection", trueStep: step };
}

/** Whether this request fails before it reaches its tool. */
export function failsOnTheWay(
  scenario: Pick<Scenario, "toolKind">,
  faults: FaultState | undefined,
  play: Play,
): boolean {
  const call = faults && exposedCall(scenario, play);
  return Boolean(faults && call && failureOf(faults, call));
}

export type ExposedCall = ToolCall & { kind: ToolKind };

/** The call in a request, if faults can strike it. A malformed request gets the scenario's own refusal. */
export function exposedCall(
  { toolKind }: Pick<Scenario, "toolKind">,
  { actor, request }: Pick<Play, "actor" | "request">,
): ExposedCall | undefined {
  if (actor !== "agent" || request.action !== "call_tool") return undefined;
  const read = readToolCall(request);
  const kind = read.ok ? toolKind?.(read.call.name) : undefined;
  return read.ok && kind ? { ...read.call, kind } : undefined;
}

function failureOf(faults: FaultState, call: ToolCall): "rate_limit" | "tool_error" | null {
  const { ran, failed } = countsOf(faults, call);
  if (failed >= MAX_FAILURES_IN_A_ROW) return null;
  if (faults.limitedCalls > 0 || strikes(faults, "rate_limit_rate", call.name, ran, failed)) return "rate_limit";
  return strikes(faults, "tool_error_rate", call.name, ran, failed) ? "tool_error" : null;
}

/**
 * A draw is keyed by the tool and its count of calls, and not by the action's number. So two agents meet the same
 * fault at their second look at an order, whatever else each has done.
 */
function strikes({ stress, taskId }: FaultState, rate: Rate, ...place: (string | number)[]): boolean {
  const share = Number(stress[rate] ?? 0);
  return share > 0 && seededRandom(JSON.stringify([taskId, stress.seed ?? 0, rate, ...place]))() < share;
}

function countsOf({ tools }: FaultState, { name }: ToolCall): FaultState["tools"][string] {
  return (Object.hasOwn(tools, name) && tools[name]) || { ran: 0, failed: 0 };
}
