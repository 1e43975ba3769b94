import { checkAgainstRecord } from "../../core/diagnosis/against-record.ts";
import { runAt } from "../../core/episode/recorder.ts";
import type { Scenario } from "../../core/episode/scenario.ts";
import { ApiError, invalidField } from "../../core/protocol/api-error.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import type { FinishedRun, ImportedRun } from "../../core/protocol/finished-run.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { NOT_GRADED } from "../../core/protocol/outcome.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import type { Run } from "../../core/protocol/run.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import type { TrialSet } from "../../core/protocol/trial-set.ts";
import { isSimulated } from "../../core/protocol/user.ts";
import type { Database } from "../../store/database.ts";
import { type EarlierRun, FinishedRunWriter, findEarlierRuns } from "../../store/finished-runs.ts";
import { requireTrialSet } from "../../store/trial-sets.ts";
import { requireOwnKey } from "../../store/visible.ts";
import { scenarioOfSet } from "../conditions.ts";
import type { Env } from "../env.ts";
import { authorize } from "../http/access.ts";
import { checkAction } from "../http/body.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { requireRoom } from "../quotas.ts";
import { awaitsJudge, judge, type PlayedRun, playInSet, seal } from "../seal-finished.ts";
import { requireSlot, trialTaken } from "../slots.ts";

/** A finished run that has been checked against its set, with the hashes by which a repeat of it is known. */
type Sent = FinishedRun & { contentHash: string; repeatKey: string };

/** Each run is stored whole or not at all. A run that the set has already is played again only for the reply. */
export const importRunsEndpoint: Endpoint = endpoint(ROUTES.importRuns, async ({ c, db, caller, id, read }) => {
  const set = await requireTrialSet(db, caller, id);
  await requireOwnKey(db, caller, "set", id);
  if (set.origin !== "import" || isSimulated(set.user)) {
    const message = 'Finished runs go in a set whose origin is "import", and whose user, if it has one, is "recorded".';
    throw new ApiError("invalid_request", message);
  }
  const scenario = await scenarioOfSet(db, set);
  const sent = checkRuns(c.env, set, scenario, (await read()).body.runs);
  const before = await findStored(db, set, sent);
  if (before.includes(undefined)) await requireRoom(db, c.env, caller.accountId);

  const writer = new FinishedRunWriter(db, caller, scenario);
  const replies: ImportedRun[] = [];
  for (const [index, finished] of sent.entries()) {
    const earlier = before[index];
    let played = playInSet(c.env, set, scenario, finished);
    if (scenario.log) requireWhole(played, index);
    const isJudged = awaitsJudge(played);
    if (!earlier) {
      // A judge that failed is asked again when its run is sent again, so such a run is not marked as a repeat.
      const repeatKey = isJudged && c.env.JUDGE_MODEL ? null : finished.repeatKey;
      if (isJudged) played = await judge(c.env, caller.accountId, played, c.req.raw.signal);
      await writer.add({ ...seal(played), contentHash: finished.contentHash, repeatKey });
    }
    replies.push(replyFor(played, earlier ?? runAt(played.run, played.head), isJudged));
  }
  if (await writer.finish()) return { runs: replies };

  // The repeat that this asks for finds whichever request won the race.
  await authorize(c, "key");
  throw new ApiError("service_unavailable", "The trial set changed while these runs were stored. Send them again.");
});

function checkRuns(env: Env, set: TrialSet, scenario: Scenario, runs: FinishedRun[]): Sent[] {
  const slots = new Set<string>();
  return runs.map((run, index) => {
    const slot = requireSlot(set, scenario, run, `runs.${index}.`);
    if (slots.size === slots.add(JSON.stringify(slot)).size)
      throw invalidField(`runs.${index}.trial`, "Two of these runs are for the same trial.");
    for (const { request_json } of run.actions) checkAction(request_json, LIMITS.importMessageBytes);
    const contentHash = sha256Hex(JSON.stringify({ ...run, ...slot }));
    // A run that was unscored for want of a judge is a new one once the lab has a judge. A log's waits for none.
    const judgeModel = scenario.log ? undefined : env.JUDGE_MODEL;
    return { ...run, ...slot, contentHash, repeatKey: sha256Hex(`${set.id} ${contentHash} ${judgeModel}`) };
  });
}

/** A limit fails a run that is played. A log's run is never graded, so one that meets a limit is refused. */
function requireWhole({ head }: PlayedRun, index: number): void {
  const { reason } = head.progress.outcome;
  if (reason !== NOT_GRADED)
    throw invalidField(`runs.${index}.actions`, `This conversation meets the ${reason}, so it cannot be kept whole.`);
}

/** For each run, the stored run that it repeats, if any. Throws if a different run holds its trial. */
async function findStored(db: Database, set: TrialSet, sent: Sent[]): Promise<(EarlierRun | undefined)[]> {
  const stored = await findEarlierRuns(db, set.id, sent);
  return sent.map(({ task_id, trial, contentHash, repeatKey }) => {
    const inSlot = stored.filter((row) => row.taskId === task_id && row.trial === trial);
    const holder = inSlot.find(({ verdict }) => verdict !== "unscored");
    if (holder && holder.retryBodyHash !== contentHash) throw trialTaken(holder);
    return holder ?? inSlot.find(({ retryKey }) => retryKey === repeatKey);
  });
}

function replyFor(
  played: PlayedRun,
  { id: run_id, outcome }: Pick<Run, "id" | "outcome">,
  isJudged: boolean,
): ImportedRun {
  const actions = actionsOf(played.recordings.flatMap(({ entries }) => entries)).map((action) => ({
    ...action,
    sequence: action.action_sequence,
  }));
  const finding = checkAgainstRecord({ ...played.run, outcome }, actions, isJudged);
  return {
    run_id,
    outcome,
    actions_played: actions.filter(({ actor }) => actor !== "judge").length,
    differences: played.differences,
    findings: finding ? [finding] : [],
  };
}
