import { readUsage, sumTokens } from "../analysis/usage.ts";
import { type OfferSettings, tokenLimits } from "../models/offer.ts";
import type { Run } from "../protocol/run.ts";
import type { RecordedAction } from "../protocol/trace.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import type { Turn } from "./model-user.ts";

/** Charged for a turn whose tokens are not known: the server gave none, or the run ended in the middle of it. */
const UNKNOWN_TURN_TOKENS = 4000;

/** The simulated user's next move. It never rejects. */
export async function takeUserTurn(
  env: OfferSettings,
  scenario: Scenario,
  run: Run,
  actions: RecordedAction[],
  signal: AbortSignal,
): Promise<Turn> {
  const inputs = run.deterministic_inputs;
  const { user } = inputs;
  if (user && "model" in user) {
    const tokensLeft = tokenLimits(env).perRun - tokensOfTurns(actions);
    // Only here, since the providers' packages are slow to load.
    const { modelTurn } = await import("./model-user.ts");
    return modelTurn(env, {
      user,
      instruction: String(scenario.user?.instruction(inputs)),
      actions,
      tokensLeft,
      signal,
    });
  }
  const message = scenario.user?.script(inputs)?.(actions, run.trial ?? 0);
  return message ? { said: message } : { ending: "user_failed", detail: "The task has no script." };
}

/** What an ended run costs its account's budget. */
export function chargedTokens({ deterministic_inputs: { user } }: Run, actions: RecordedAction[]): number {
  if (!user || !("model" in user)) return 0;
  const cutShort = (actions.at(-1)?.after_observation.turn ?? (actions.length === 0 && "user")) === "user";
  return tokensOfTurns(actions) + (cutShort ? UNKNOWN_TURN_TOKENS : 0);
}

function tokensOfTurns(actions: RecordedAction[]): number {
  return actions
    .filter(({ actor, inherited }) => actor === "user" && !inherited)
    .reduce((total, { request }) => total + (sumTokens(readUsage(request.usage)) ?? UNKNOWN_TURN_TOKENS), 0);
}
