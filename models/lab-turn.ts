import { readUsage, sumTokens } from "../core/analysis/usage.ts";
import { dueFromLab, type LabPlayer, requestFor } from "../core/episode/progress.ts";
import { type Game, type Head, type Recording, recordAction, recordEnding } from "../core/episode/recorder.ts";
import type { JsonObject } from "../core/protocol/json.ts";
import { type AbortReason, aborted } from "../core/protocol/outcome.ts";
import type { Run } from "../core/protocol/run.ts";
import type { RecordedAction } from "../core/protocol/trace.ts";
import { type OfferSettings, tokenLimits } from "./offer.ts";

// The lab's own players, the simulated user and the judge, act outside the scenario. What they do is recorded like any action.

/** Charged for a model's message whose tokens are not known: the server gave none, or the run ended in the middle of it. */
const UNKNOWN_TURN_TOKENS = 4000;

/** The requests of one message, or why the run ends unscored. */
export type Turn = { requests: JsonObject[] } | { ending: AbortReason; detail?: string };

/** The next message of whichever of them is due. It never rejects. */
export async function takeTurn(
  env: OfferSettings,
  { run, scenario }: Game,
  { progress }: Head,
  actions: RecordedAction[],
  signal: AbortSignal,
): Promise<Turn> {
  const inputs = run.deterministic_inputs;
  const { user } = inputs;
  const asking = () => ({ actions, signal, tokensLeft: tokenLimits(env).perRun - tokensOfTurns(run, actions) });
  // Only when one is needed, since the providers' packages are slow to load.
  const models = () => import("./model-turns.ts");

  if (dueFromLab(scenario, progress) === "judge") {
    if (!env.JUDGE_MODEL) return { ending: "judge_missing" };
    return (await models()).judgeTurn(env, env.JUDGE_MODEL, scenario.judge?.assertions(inputs) ?? [], asking());
  }
  if (user && "model" in user && scenario.user)
    return (await models()).userTurn(env, user, scenario.user.brief(inputs), asking());
  const move = scenario.user?.script(inputs, actions, run.trial ?? 0, progress.state);
  return move ? { requests: [requestFor(move)] } : { ending: "user_failed", detail: "The task has no script." };
}

/** It stops at the request that ends the run. */
export function recordTurn(game: Game, head: Head, actor: LabPlayer, turn: Turn, nowMs: number): Recording[] {
  if ("ending" in turn) return [recordEnding(game, head, aborted(turn.ending, turn.detail?.toWellFormed()), nowMs)];
  const recordings: Recording[] = [];
  for (const request of turn.requests) {
    const last = recordings.at(-1)?.head ?? head;
    if (last.progress.outcome.status !== "active") break;
    recordings.push(
      recordAction(game, last, JSON.stringify({ action: request.action, actor, ...request }), nowMs, { actor }),
    );
  }
  return recordings;
}

/** What an ended run costs its account's budget. */
export function chargedTokens(run: Run, actions: RecordedAction[]): number {
  const turn = actions.length === 0 ? "user" : actions.at(-1)?.after_observation.turn;
  const neverAsked = run.outcome.reason === "judge_missing" && !run.outcome.detail;
  return tokensOfTurns(run, actions) + (isModel(run, turn) && !neverAsked ? UNKNOWN_TURN_TOKENS : 0);
}

function tokensOfTurns(run: Run, actions: RecordedAction[]): number {
  return actions
    .filter(({ actor, inherited, request }) => isModel(run, actor) && !inherited && !request.same_message)
    .reduce((total, { request }) => total + (sumTokens(readUsage(request.usage)) ?? UNKNOWN_TURN_TOKENS), 0);
}

function isModel({ deterministic_inputs: { user } }: Run, player: unknown): boolean {
  return player === "judge" || (player === "user" && Boolean(user && "model" in user));
}
