import { type Played, playFinished } from "../core/episode/finished-run.ts";
import { chargedTokens, recordTurn } from "../core/episode/lab-turn.ts";
import { dueFromLab } from "../core/episode/progress.ts";
import { type Recording, type RunContext, recordEnding, runAt } from "../core/episode/recorder.ts";
import type { Scenario } from "../core/episode/scenario.ts";
import { timestamp } from "../core/protocol/fields.ts";
import type { FinishedRun } from "../core/protocol/finished-run.ts";
import { ACTIVE, aborted, NOT_GRADED } from "../core/protocol/outcome.ts";
import { inputsOf, type Run } from "../core/protocol/run.ts";
import { actionsOf } from "../core/protocol/trace.ts";
import type { TrialSet } from "../core/protocol/trial-set.ts";
import { VERSIONS } from "../core/protocol/versions.ts";
import { tokenLimits } from "../models/offer.ts";
import { takeTurn } from "../models/take-turn.ts";
import { requireBudget } from "../store/budget.ts";
import { connect } from "../store/database.ts";
import type { SealedRun } from "../store/finished-runs.ts";
import { newId } from "../store/ids.ts";
import { chargeAccount } from "../store/spend.ts";
import type { Env } from "./env.ts";
import { environmentOf } from "./start-plan.ts";
import { seeded } from "./stress.ts";

/** A finished run that has been played up to its end, or up to its judge. */
export type PlayedRun = RunContext & Played;

export function playInSet(env: Env, set: TrialSet, scenario: Scenario, finished: FinishedRun): PlayedRun {
  const nowMs = Date.now();
  const inputs = inputsOf(finished.task_id, {
    ...set,
    stress: seeded(set.stress, finished.stress_seed ?? finished.trial),
  });
  const run: Run = {
    id: newId("run"),
    schema_version: VERSIONS.run,
    protocol_version: VERSIONS.protocol,
    scenario: set.scenario,
    environment: environmentOf(env, scenario, inputs),
    deterministic_inputs: inputs,
    participant_code: null,
    episode_kind: "initial",
    agent_metadata: set.agent_metadata,
    settings: { ...finished.settings, ...set.settings },
    origin: "import",
    task_id: finished.task_id,
    trial_set_id: set.id,
    trial: finished.trial,
    fork_of: null,
    started_at: timestamp(nowMs),
    expires_at: set.expires_at,
    status: "active",
    outcome: ACTIVE,
    action_count: 0,
    ended_at: null,
  };
  const played = playFinished({ run, scenario }, finished, nowMs);
  const { progress } = played.head;
  if (progress.outcome.status !== "active" || dueFromLab(scenario, progress)) return { run, scenario, ...played };
  const outcome = aborted(scenario.log ? NOT_GRADED : (finished.ending?.reason ?? "aborted"), finished.ending?.detail);
  return extended({ run, scenario, ...played }, [recordEnding({ run, scenario }, played.head, outcome, nowMs)]);
}

export function awaitsJudge({ head }: PlayedRun): boolean {
  return head.progress.outcome.status === "active";
}

/** Takes the judge's turn, and charges the account for it at once, since no reservation holds its tokens. */
export async function judge(env: Env, accountId: string, played: PlayedRun, signal: AbortSignal): Promise<PlayedRun> {
  const db = connect(env.DB);
  const { perRun, perMonth } = tokenLimits(env);
  if (env.JUDGE_MODEL) await requireBudget(db, accountId, perMonth, perRun);
  const actions = actionsOf(played.recordings.flatMap(({ entries }) => entries));
  const turn = await takeTurn(env, played, played.head, actions, signal, async () => perRun);
  const judged = extended(played, recordTurn(played, played.head, "judge", turn, Date.now()));
  const { run, trace } = seal(judged);
  await chargeAccount(db, accountId, chargedTokens(run, actionsOf(trace)));
  return judged;
}

export function seal({ run, head, recordings }: PlayedRun): Pick<SealedRun, "run" | "trace" | "traceJson" | "states"> {
  return {
    run: runAt(run, head),
    trace: recordings.flatMap(({ entries }) => entries),
    states: recordings
      .filter(({ entries }) => entries[0]?.kind === "action_requested")
      .map((one) => one.head.progress.state),
    traceJson: `[${recordings.map(({ text }) => text).join(",")}]`,
  };
}

function extended(played: PlayedRun, more: Recording[]): PlayedRun {
  return { ...played, recordings: [...played.recordings, ...more], head: more.at(-1)?.head ?? played.head };
}
