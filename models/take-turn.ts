import type { Turn } from "../core/episode/lab-turn.ts";
import { tokensOfTurns } from "../core/episode/lab-turn.ts";
import { dueFromLab, requestFor } from "../core/episode/progress.ts";
import type { Head, RunContext } from "../core/episode/recorder.ts";
import type { RecordedAction } from "../core/protocol/trace.ts";
import { type OfferSettings, tokenLimits } from "./offer.ts";

/** Takes the turn of the judge or the simulated user, whichever is due. A model's failure is returned as an ending. */
export async function takeTurn(
  env: OfferSettings,
  { run, scenario }: RunContext,
  { progress }: Head,
  actions: RecordedAction[],
  signal: AbortSignal,
): Promise<Turn> {
  const inputs = run.deterministic_inputs;
  const { user } = inputs;
  const turnContext = () => ({ actions, signal, tokensLeft: tokenLimits(env).perRun - tokensOfTurns(run, actions) });
  // The import is lazy because the providers' packages are slow to load.
  const models = () => import("./model-turns.ts");

  if (scenario.judge && dueFromLab(scenario, progress) === "judge") {
    if (!env.JUDGE_MODEL) return { ending: "judge_missing" };
    return (await models()).judgeTurn(env, env.JUDGE_MODEL, scenario.judge.brief(inputs), turnContext());
  }
  if (user && "model" in user && scenario.user)
    return (await models()).userTurn(env, user, scenario.user.brief(inputs), turnContext());
  const move = scenario.user?.script(inputs)?.next(actions, run.trial ?? 0, progress.state);
  return move ? { requests: [requestFor(move)] } : { ending: "user_failed", detail: "The task has no script." };
}
