import type { Turn } from "../core/episode/lab-turn.ts";
import { tokensOfTurns } from "../core/episode/lab-turn.ts";
import { dueFromLab, requestFor } from "../core/episode/progress.ts";
import type { Head, RunContext } from "../core/episode/recorder.ts";
import type { RecordedAction } from "../core/protocol/trace.ts";
import { type OfferSettings, tokenLimits } from "./offer.ts";

/** The next message of whichever of them is due. It never rejects. */
export async function takeTurn(
  env: OfferSettings,
  { run, scenario }: RunContext,
  { progress }: Head,
  actions: RecordedAction[],
  signal: AbortSignal,
): Promise<Turn> {
  const inputs = run.deterministic_inputs;
  const { user } = inputs;
  const asking = () => ({ actions, signal, tokensLeft: tokenLimits(env).perRun - tokensOfTurns(run, actions) });
  // Only when one is needed, since the providers' packages are slow to load.
  const models = () => import("./model-turns.ts");

  if (scenario.judge && dueFromLab(scenario, progress) === "judge") {
    if (!env.JUDGE_MODEL) return { ending: "judge_missing" };
    return (await models()).judgeTurn(env, env.JUDGE_MODEL, scenario.judge.brief(inputs), asking());
  }
  if (user && "model" in user && scenario.user)
    return (await models()).userTurn(env, user, scenario.user.brief(inputs), asking());
  const move = scenario.user?.script(inputs)?.next(actions, run.trial ?? 0, progress.state);
  return move ? { requests: [requestFor(move)] } : { ending: "user_failed", detail: "The task has no script." };
}
