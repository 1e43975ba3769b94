import { withLostWrites } from "../core/episode/faults/hindsight.ts";
import { type Turn, tokensOfTurns } from "../core/episode/lab-turn.ts";
import { dueFromLab, requestFor } from "../core/episode/progress.ts";
import type { Head, RunContext } from "../core/episode/recorder.ts";
import type { RecordedAction } from "../core/protocol/trace.ts";
import { type OfferSettings, tokenLimits } from "./offer.ts";

/** Raises the run's share of its account's budget, if it can, and gives the tokens that the run then holds. */
type Reserve = (wanted: number) => Promise<number>;

/** Takes the turn of the judge or the simulated user, whichever is due. A model's failure is returned as an ending. */
export async function takeTurn(
  env: OfferSettings,
  { run, scenario }: RunContext,
  { progress }: Head,
  recorded: RecordedAction[],
  signal: AbortSignal,
  reserve: Reserve,
): Promise<Turn> {
  const inputs = run.deterministic_inputs;
  const { user } = inputs;
  const actions = withLostWrites(recorded, progress.faults);
  const turn = { actions, signal, tokensLeft: () => tokensLeft(env, tokensOfTurns(run, actions), reserve) };
  // The import is lazy because the providers' packages are slow to load.
  const models = () => import("./model-turns.ts");

  if (scenario.judge && dueFromLab(scenario, progress) === "judge") {
    if (!env.JUDGE_MODEL) return { ending: "judge_missing" };
    return (await models()).judgeTurn(env, env.JUDGE_MODEL, scenario.judge.brief(inputs), turn);
  }
  if (user && "model" in user && scenario.user)
    return (await models()).userTurn(env, user, scenario.user.brief(inputs), turn);
  const move = scenario.user?.script(inputs)?.next(actions, run.trial ?? 0, progress.state);
  return move ? { requests: [requestFor(move)] } : { ending: "user_failed", detail: "The task has no script." };
}

/** A conversation's cost grows with the square of its length, so no fixed share would see every run to its action limit. */
async function tokensLeft(env: OfferSettings, spent: number, reserve: Reserve): Promise<number> {
  const { perRun, isCapped } = tokenLimits(env);
  const wanted = Math.ceil(spent / perRun + 0.5) * perRun;
  return (isCapped || wanted === perRun ? perRun : await reserve(wanted)) - spent;
}
