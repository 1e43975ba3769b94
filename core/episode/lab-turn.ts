import type { JsonObject } from "../protocol/json.ts";
import { type AbortReason, aborted } from "../protocol/outcome.ts";
import type { Run } from "../protocol/run.ts";
import type { RecordedAction } from "../protocol/trace.ts";
import { readUsage, sumTokens } from "../protocol/usage.ts";
import type { LabPlayer } from "./progress.ts";
import { type Head, type Recording, type RunContext, recordAction, recordEnding } from "./recorder.ts";

// The lab's own players are the simulated user and the judge. They act outside the scenario, and their moves are
// recorded like any other action.

/** The charge for a model's message whose usage is unknown, because the server reported none or the run ended first. */
export const UNKNOWN_TURN_TOKENS = 4000;

/** The requests of one message, or why the run ends unscored. */
export type Turn = { requests: JsonObject[] } | { ending: AbortReason; detail?: string };

/** Records each request of a turn as an action, and drops any that follow the end of the run. */
export function recordTurn(context: RunContext, head: Head, actor: LabPlayer, turn: Turn, nowMs: number): Recording[] {
  if ("ending" in turn) return [recordEnding(context, head, aborted(turn.ending, turn.detail?.toWellFormed()), nowMs)];
  const recordings: Recording[] = [];
  for (const request of turn.requests) {
    const last = recordings.at(-1)?.head ?? head;
    if (last.progress.outcome.status !== "active") break;
    recordings.push(
      recordAction(context, last, JSON.stringify({ action: request.action, actor, ...request }), nowMs, { actor }),
    );
  }
  return recordings;
}

/** The tokens that an ended run costs its account's budget. */
export function chargedTokens(run: Run, actions: RecordedAction[]): number {
  const turn = actions.length === 0 ? "user" : actions.at(-1)?.after_observation.turn;
  const neverAsked = run.outcome.reason === "judge_missing" && !run.outcome.detail;
  return tokensOfTurns(run, actions) + (isModel(run, turn) && !neverAsked ? UNKNOWN_TURN_TOKENS : 0);
}

export function tokensOfTurns(run: Run, actions: RecordedAction[]): number {
  return actions
    .filter(({ actor, inherited, request }) => isModel(run, actor) && !inherited && !request.same_message)
    .reduce((total, { request }) => total + (sumTokens(readUsage(request.usage)) ?? UNKNOWN_TURN_TOKENS), 0);
}

function isModel({ deterministic_inputs: { user } }: Run, player: unknown): boolean {
  return player === "judge" || (player === "user" && Boolean(user && "model" in user));
}

const LOOP_ACTIONS = 20;
const LOOP_VARIETY = 4;

/**
 * How a run ends when the lab's models have spent their tokens. That is the operator's cap and no fault of the agent's,
 * unless the agent has been saying and doing the same few things, which would only have ended at the action limit.
 */
export function outOfTokens(actions: RecordedAction[], detail: string): Turn {
  const latest = actions.filter(({ actor }) => actor === "agent").slice(-LOOP_ACTIONS);
  // A counter in a message does not make it a new one.
  const gistOf = ({ request }: RecordedAction) =>
    request.action === "respond"
      ? String(request.content).replace(/\d+/g, "0")
      : JSON.stringify([request.name, request.arguments]);
  const variety = new Set(latest.map(gistOf)).size;
  if (latest.length < LOOP_ACTIONS || variety > LOOP_VARIETY) return { ending: "budget_exhausted", detail };
  const loop = `Its last ${LOOP_ACTIONS} actions were ${variety === 1 ? "all the same" : `the same ${variety} over and over`}.`;
  return { ending: "agent_looped", detail: `${loop} ${detail}` };
}
