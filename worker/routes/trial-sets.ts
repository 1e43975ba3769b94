import { compareSets } from "../../core/analysis/comparison.ts";
import { buildReport } from "../../core/analysis/report.ts";
import { compareVariation } from "../../core/analysis/variation.ts";
import { ApiError, invalidField } from "../../core/protocol/api-error.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { sum } from "../../core/protocol/figures.ts";
import { INSTRUCTIONS_SETTING } from "../../core/protocol/instructions.ts";
import { utf8Length } from "../../core/protocol/json.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { inputsOf, storedMetadata } from "../../core/protocol/run.ts";
import { faultFindingsUnder } from "../../core/protocol/stress.ts";
import type { TrialSet, TrialSetRequest } from "../../core/protocol/trial-set.ts";
import type { Caller } from "../../store/caller.ts";
import type { Database } from "../../store/database.ts";
import { isHalfDeleted, markDeleted } from "../../store/deletion.ts";
import {
  changeTrialSet,
  createTrialSet,
  deleteEmptySet,
  faultyTaskIds,
  listTrialSets,
  type NewTrialSet,
  requireTrialSet,
  runSummaries,
  setsOfVariation,
} from "../../store/trial-sets.ts";
import { requireOwnKey } from "../../store/visible.ts";
import { needsJudge, planConditions, scenarioOfSet } from "../conditions.ts";
import { purgeRuns } from "../delete-runs.ts";
import type { Env } from "../env.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { readQuotas, storageQuotaError } from "../quotas.ts";

export const trialSetEndpoints: Endpoint[] = [
  endpoint(ROUTES.createTrialSet, async ({ c, db, caller, read }) => {
    const { body, retry } = await read();
    if (body.stress?.seed !== undefined)
      throw invalidField("stress.seed", "In a trial set, each run's seed is its trial. Leave it out.");
    const set = await planSet(c.env, caller, body);
    const storageError = storageQuotaError(await readQuotas(db, c.env, caller.accountId));
    const trial_set = await createTrialSet(db, caller, set, retry, storageError === null);
    if (!trial_set) throw storageError ?? new ApiError("dataset_not_found", "The data set has just been deleted.");
    return { trial_set };
  }),

  endpoint(ROUTES.listTrialSets, async ({ db, caller, query }) => {
    const { rows, nextCursor } = await listTrialSets(db, caller, query);
    return { trial_sets: rows, next_cursor: nextCursor };
  }),

  endpoint(ROUTES.getTrialSet, async ({ db, caller, id }) =>
    readReport(db, caller, await requireTrialSet(db, caller, id)),
  ),

  endpoint(ROUTES.compare, async ({ c, db, caller, id }) => {
    const reportOf = async (setId: string) =>
      readReport(db, caller, await requireTrialSet(db, caller, setId), { isInternal: true });
    return { comparison: compareSets(await reportOf(id), await reportOf(c.req.param("other_id") ?? "")) };
  }),

  endpoint(ROUTES.getVariation, async ({ db, caller, id }) => {
    const set = await requireTrialSet(db, caller, id);
    const sets: ReportedSet[] = [];
    for (const varied of set.variation ? await setsOfVariation(db, caller, set.variation.id) : [set])
      sets.push(await readReport(db, caller, varied));
    return compareVariation(sets);
  }),

  endpoint(ROUTES.changeTrialSet, async ({ db, caller, id, read }) => {
    const set = await requireTrialSet(db, caller, id);
    const { body } = await read();
    if (!body.label && !body.budget) throw new ApiError("invalid_request", "Give the set a label, a budget or both.");
    if (body.budget) await requireOwnKey(db, caller, "set", id);
    await changeTrialSet(db, id, body);
    return { trial_set: { ...set, ...body } };
  }),

  endpoint(ROUTES.deleteTrialSet, async ({ c, db, caller, id }) => {
    await requireOwnKey(db, caller, "set", id);
    if (!(await isHalfDeleted(db, caller, "set", id))) await requireTrialSet(db, caller, id);
    await purgeRuns(c.env, await markDeleted(db, "set", id));
    await deleteEmptySet(db, id);
    return { deleted: true as const };
  }),
];

async function planSet(env: Env, caller: Caller, request: TrialSetRequest): Promise<NewTrialSet> {
  const conditions = await planConditions(env, caller, request, "task_ids", (known) => request.task_ids ?? known);
  const { task_ids } = conditions;
  if (new Set(task_ids).size < task_ids.length) throw invalidField("task_ids", "task_ids names a task twice.");
  const { trials, task_trials } = request;
  if (task_trials && (task_trials.length !== task_ids.length || Math.max(...task_trials) !== trials))
    throw invalidField("task_trials", "task_trials needs a number for each task, the largest of which is trials.");
  if ((task_trials ? sum(task_trials) : task_ids.length * trials) > LIMITS.slots) {
    throw invalidField("trials", `Tasks times trials must be at most ${LIMITS.slots}. Split the set.`);
  }
  const variation = request.variation ?? undefined;
  if (variation && variation.position >= variation.size)
    throw invalidField("variation.position", "A position counts from 0, and must be less than the size.");
  if (variation && variation.size * task_ids.length * trials > LIMITS.slots)
    throw invalidField("trials", `Sets times tasks times trials must be at most ${LIMITS.slots}. Vary less at once.`);
  if (utf8Length(JSON.stringify(task_ids)) > LIMITS.rowBytes)
    throw invalidField("task_ids", "These tasks' ids are too long for one set. Split it.");
  return {
    label: request.label,
    ...conditions,
    trials,
    ...(task_trials && { task_trials }),
    agent_metadata: storedMetadata(request.agent_metadata),
    settings: settingsOf(request),
    instructions: request.instructions ?? undefined,
    origin: request.origin ?? "live",
    budget: request.budget ?? undefined,
    variation,
  };
}

function settingsOf({ settings, instructions }: TrialSetRequest): NewTrialSet["settings"] {
  if (!instructions) return settings ?? {};
  const hash = sha256Hex(instructions);
  if ((settings?.[INSTRUCTIONS_SETTING] ?? hash) !== hash)
    throw invalidField("instructions", `settings.${INSTRUCTIONS_SETTING} is the hash of another text. Leave it out.`);
  return { ...settings, [INSTRUCTIONS_SETTING]: hash };
}

async function readReport(
  db: Database,
  caller: Caller,
  trial_set: TrialSet,
  { isInternal = false } = {},
): Promise<ReportedSet> {
  const { id, task_ids } = trial_set;
  const scenario = await scenarioOfSet(db, trial_set);
  const [summaries, faulty] = await Promise.all([runSummaries(db, id), faultyTaskIds(db, id)]);
  // A set is hidden before its runs are deleted, so if it is still visible now, the reads above saw all its runs.
  await requireTrialSet(db, caller, id);
  const inputs = (taskId: string) => inputsOf(taskId, trial_set);
  const { upstreamId, contentDigest } = scenario.tasks ?? {};
  const report = buildReport(trial_set, summaries, {
    idleTaskIds: task_ids.filter((taskId) => scenario.tasks?.passesIdle(inputs(taskId))),
    faultyTaskIds: faulty,
    judgedTaskIds: task_ids.filter((taskId) => needsJudge(scenario, inputs(taskId))),
    upstreamIdOf: upstreamId && ((taskId) => upstreamId(inputs(taskId))),
    contentDigestOf: contentDigest && ((taskId) => contentDigest(inputs(taskId))),
    policyCodes: [...(scenario.diagnostics?.policyCodes ?? []), ...faultFindingsUnder(trial_set.stress)],
    domain: scenario.outsideTools?.domain,
    isLog: scenario.log !== undefined,
    isInternal,
  });
  return { trial_set, report };
}
