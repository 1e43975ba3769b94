import { USER_PENDING } from "../../core/episode/command.ts";
import { startReply } from "../../core/episode/recorder.ts";
import { ApiError } from "../../core/protocol/api-error.ts";
import type { Retry } from "../../core/protocol/idempotency.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import { isLabTurn } from "../../core/protocol/user.ts";
import { tokenLimits } from "../../models/offer.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { requireBudget } from "../../store/budget.ts";
import type { KeyCaller } from "../../store/caller.ts";
import { connect } from "../../store/database.ts";
import { now } from "../../store/ids.ts";
import { loadScenario } from "../../store/load-scenario.ts";
import { type RunRow, runFromRow } from "../../store/run-row.ts";
import { createRun, findSlotHolder, type NewRun } from "../../store/runs.ts";
import { purgeRuns } from "../delete-runs.ts";
import type { Context } from "../env.ts";
import { readIntactTrace } from "../evidence.ts";
import { currentRun, episodeOf, findRun } from "../find-run.ts";
import { authorize } from "../http/access.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { preferredWaitMs } from "../http/idempotency.ts";
import { isReached, readQuotas, storageQuotaError, tooManyActive } from "../quotas.ts";
import { trialTaken } from "../slots.ts";
import { planStart } from "../start-plan.ts";

export const startEndpoint: Endpoint = endpoint(ROUTES.startRun, async ({ c, db, caller, read }) => {
  const { body, retry } = await read();
  const plan = await planStart(c.env, caller, body);
  const row = await insertRun(c, caller, plan, retry);
  if (!(await episodeOf(c.env, row.id).start(row.id, preferredWaitMs(c, retry)))) throw ApiError.from(USER_PENDING);
  const run = runFromRow(row);
  const context = { run, scenario: await loadScenario(db, REGISTRY, run) };
  const reply = startReply(context, plan.inherited);
  const { user } = run.deterministic_inputs;
  if (!isLabTurn(reply.observation.turn, user)) return reply;

  const found = await findRun(c.env, caller, row.id);
  const later = actionsOf(await readIntactTrace(found)).slice(plan.inherited.length);
  const last = later.findIndex(({ after_observation }) => !isLabTurn(after_observation.turn, user));
  const opening = later
    .slice(0, last < 0 ? undefined : last + 1)
    .map(({ actor, request_json }) => ({ actor, json: request_json }));
  const opened = startReply(context, [...plan.inherited, ...opening]);
  if (opened.observation.turn === "agent" && opened.run.outcome.status === "active") return opened;
  // The run was over before the agent had a turn.
  return { ...opened, run: found.run, observation: { ...opened.observation, run_status: found.run.status } };
});

/**
 * D1's unique indexes decide every race. A refused insert is tried once more, after clearing any stale row in its way.
 */
async function insertRun(c: Context, caller: KeyCaller, plan: NewRun, retry: Retry | null): Promise<RunRow> {
  const db = connect(c.env.DB);
  const { perMonth } = tokenLimits(c.env);
  const quotas = await readQuotas(db, c.env, caller.accountId);
  const limits = { activeRuns: storageQuotaError(quotas) ? 0 : quotas.active_runs.limit, tokensPerMonth: perMonth };
  const insert = () => createRun(db, caller, plan, retry, limits);
  const first = await insert();
  if (first && !first.deleted && first.expiresAt > now()) return first;

  // The Idempotency-Key of a run that is gone is free again.
  if (first) await purgeRuns(c.env, [first.id]);
  // The slot's holder may have ended unscored in its object, without D1 knowing yet.
  const holder = await findSlotHolder(db, plan);
  if (holder?.status === "active" && (await currentRun(c.env, caller, holder))?.status !== "active") {
    await episodeOf(c.env, holder.id).settle();
  }

  const second = await insert();
  if (second) return second;
  await authorize(c, "key");
  const taken = await findSlotHolder(db, plan);
  if (taken) throw trialTaken(taken);
  const storageError = storageQuotaError(quotas);
  if (storageError) throw storageError;
  if (plan.reservedTokens > 0) await requireBudget(db, caller.accountId, perMonth, plan.reservedTokens);
  if (isReached(quotas.active_runs) || isReached((await readQuotas(db, c.env, caller.accountId)).active_runs))
    throw tooManyActive(quotas);
  throw new ApiError(
    "service_unavailable",
    "The trial set, the data set or the forked run changed while this run was starting. Try again.",
  );
}
