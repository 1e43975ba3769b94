import { compareSets } from "../../analysis/comparison.ts";
import { buildReport } from "../../analysis/report.ts";
import type { Database } from "../../migrations/database.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { ReportedSet } from "../../protocol/report.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { inputsOf } from "../../protocol/run.ts";
import type { TrialSet, TrialSetRequest } from "../../protocol/trial-set.ts";
import { deleteRuns } from "../delete-runs.ts";
import type { Env } from "../env.ts";
import type { Caller } from "../http/access.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { invalidField } from "../http/errors.ts";
import {
  createTrialSet,
  deleteEmptySet,
  faultyTaskIds,
  listTrialSets,
  type NewTrialSet,
  requireTrialSet,
  runIdsIn,
  runSummaries,
} from "../store/trial-sets.ts";
import { planWorld, scenarioOfSet } from "../world.ts";

export const trialSetEndpoints: Endpoint[] = [
  endpoint(ROUTES.createTrialSet, async ({ c, db, caller, read }) => {
    const { body, retry } = await read();
    return { trial_set: await createTrialSet(db, caller, await planSet(c.env, caller, body), retry) };
  }),

  endpoint(ROUTES.listTrialSets, async ({ db, caller, query }) => {
    const { rows, nextCursor } = await listTrialSets(db, caller, query);
    return { trial_sets: rows, next_cursor: nextCursor };
  }),

  endpoint(ROUTES.getTrialSet, async ({ db, caller, id }) => withReport(db, await requireTrialSet(db, caller, id))),

  endpoint(ROUTES.compare, async ({ c, db, caller, id }) => {
    const [base, other] = [
      await requireTrialSet(db, caller, id),
      await requireTrialSet(db, caller, c.req.param("other_id") ?? ""),
    ];
    return { comparison: compareSets(await withReport(db, base), await withReport(db, other)) };
  }),

  endpoint(ROUTES.deleteTrialSet, async ({ c, db, caller, id }) => {
    await requireTrialSet(db, caller, id);
    let runIds = await runIdsIn(db, id);
    do {
      await deleteRuns(c.env, runIds);
      await deleteEmptySet(db, id);
      runIds = await runIdsIn(db, id);
    } while (runIds.length > 0);
    return { deleted: true as const };
  }),
];

async function planSet(env: Env, caller: Caller, request: TrialSetRequest): Promise<NewTrialSet> {
  const world = await planWorld(env, caller, request, "task_ids", (known) => request.task_ids ?? known);
  const { task_ids } = world;
  if (new Set(task_ids).size < task_ids.length) throw invalidField("task_ids", "task_ids names a task twice.");
  if (task_ids.length * request.trials > LIMITS.slots) {
    throw invalidField("trials", `Tasks times trials must be at most ${LIMITS.slots}. Split the set.`);
  }
  return {
    label: request.label,
    ...world,
    trials: request.trials,
    agent_metadata: request.agent_metadata ?? {},
    settings: request.settings ?? {},
    origin: request.origin ?? "live",
  };
}

async function withReport(db: Database, trial_set: TrialSet): Promise<ReportedSet> {
  const { id, task_ids } = trial_set;
  const scenario = await scenarioOfSet(db, trial_set);
  const [summaries, faulty] = await Promise.all([runSummaries(db, id), faultyTaskIds(db, id)]);
  const idleTaskIds = task_ids.filter((task_id) => scenario.passesIdle(inputsOf(task_id, trial_set)));
  return { trial_set, report: buildReport(trial_set, summaries, { idleTaskIds, faultyTaskIds: faulty }) };
}
