import { compareSets } from "../../analysis/comparison.ts";
import { buildReport } from "../../analysis/report.ts";
import type { Database } from "../../migrations/database.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { ReportedSet } from "../../protocol/report.ts";
import { ROUTES } from "../../protocol/routes.ts";
import type { TrialSet, TrialSetRequest } from "../../protocol/trial-set.ts";
import { passesIdle } from "../../scenarios/episode.ts";
import { requireBuild } from "../../scenarios/registry.ts";
import { deleteRuns } from "../delete-runs.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { invalidField } from "../http/errors.ts";
import { requireScenario, unknownTask } from "../start-plan.ts";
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

export const trialSetEndpoints: Endpoint[] = [
  endpoint(ROUTES.createTrialSet, async ({ db, caller, read }) => {
    const { body, retry } = await read();
    return { trial_set: await createTrialSet(db, caller, planSet(body), retry) };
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

function planSet(request: TrialSetRequest): NewTrialSet {
  const { identity, taskIds, defaultInputs } = requireScenario(request.scenario_id);
  for (const field of ["dataset", "split", "user"] as const) {
    if (request[field]) throw invalidField(field, `${identity.id} takes no ${field}. Leave it out.`);
  }
  const task_ids = request.task_ids ?? taskIds;
  if (task_ids.some((id) => !taskIds.includes(id))) throw unknownTask("task_ids", identity.id, taskIds);
  if (new Set(task_ids).size < task_ids.length) throw invalidField("task_ids", "task_ids names a task twice.");
  if (task_ids.length * request.trials > LIMITS.slots) {
    throw invalidField("trials", `Tasks times trials must be at most ${LIMITS.slots}. Split the set.`);
  }
  return {
    label: request.label,
    scenario: identity,
    trials: request.trials,
    task_ids,
    max_actions: request.max_actions ?? defaultInputs.max_actions,
    agent_metadata: request.agent_metadata ?? {},
    settings: request.settings ?? {},
    origin: request.origin ?? "live",
  };
}

async function withReport(db: Database, trial_set: TrialSet): Promise<ReportedSet> {
  const { id, scenario, task_ids, max_actions } = trial_set;
  const [summaries, faulty] = await Promise.all([runSummaries(db, id), faultyTaskIds(db, id)]);
  const idleTaskIds = task_ids.filter((task_id) => passesIdle(requireBuild(scenario), { task_id, max_actions }));
  return { trial_set, report: buildReport(trial_set, summaries, { idleTaskIds, faultyTaskIds: faulty }) };
}
