import { megabytes } from "../../core/protocol/figures.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { type Status, SweepName } from "../../core/protocol/status.ts";
import { counted } from "../../core/protocol/wording.ts";
import { offeredModels, readCount, tokenLimits } from "../../models/offer.ts";
import { findAccountById } from "../../store/accounts.ts";
import { readBudget } from "../../store/budget.ts";
import type { Database } from "../../store/database.ts";
import { now } from "../../store/ids.ts";
import { countActiveRuns } from "../../store/runs.ts";
import { listSweeps } from "../../store/sweeps.ts";
import { findDiskProblem } from "../disk.ts";
import type { Env } from "../env.ts";
import ENVIRONMENT from "../environment.generated.json" with { type: "json" };
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { isReached, QUOTA_SETTINGS, type Quotas, readQuotas, storageQuotaError, tooManyActive } from "../quotas.ts";

/** How long a sweep may go without running before it is reported. A new cron trigger can take 15 minutes to begin. */
const LATE_MINUTES: Record<SweepName, number> = { repair: 20, retention: 80 };
const NEARLY_FULL_SHARE = 0.9;

type Lab = NonNullable<Status["lab"]>;

export const statusEndpoint: Endpoint = endpoint(ROUTES.status, async ({ c: { env }, db, caller: { accountId } }) => {
  const { perMonth } = tokenLimits(env);
  const [account, quotas, budget] = await Promise.all([
    findAccountById(db, accountId),
    readQuotas(db, env, accountId),
    readBudget(db, accountId, perMonth),
  ]);
  const lab = account?.role === "operator" ? await readLab(db, quotas) : null;
  const { active_runs, stored_bytes } = quotas;
  const refusal = storageQuotaError(quotas) ?? (isReached(active_runs) ? tooManyActive(quotas) : null);
  const problems = [
    await findDiskProblem(env),
    refusal?.message,
    ...(lab && account ? [...upkeepProblems(lab, account.created_at), ...settingProblems(env)] : []),
  ];
  return {
    release: ENVIRONMENT.release,
    account: { active_runs, stored_bytes, model_tokens: { used: perMonth - budget.left, limit: perMonth } },
    lab,
    problems: problems.filter((problem) => typeof problem === "string"),
  };
});

async function readLab(db: Database, { database_bytes }: Quotas): Promise<Lab> {
  const [done, active_runs] = await Promise.all([listSweeps(db), countActiveRuns(db)]);
  const hand_overs_waiting = done.find(({ name }) => name === "repair")?.counts.hand_overs_waiting ?? 0;
  return { active_runs, hand_overs_waiting, database_bytes, sweeps: done };
}

function upkeepProblems({ sweeps, hand_overs_waiting, database_bytes }: Lab, setUpAt: string): (string | false)[] {
  const { used, limit } = database_bytes;
  return [
    ...SweepName.options.map((name) => {
      const last = sweeps.find((sweep) => sweep.name === name);
      if ((last?.finished_at ?? setUpAt) < now(-LATE_MINUTES[name] * 60_000)) {
        return `The ${name} sweep has not run for over ${LATE_MINUTES[name]} minutes. Check the Worker's cron triggers.`;
      }
      const failed = last?.ok === false || Boolean(last?.counts.unreachable);
      return failed && `A part of the last ${name} sweep failed. Look for sweep_failed and repair_failed in the log.`;
    }),
    hand_overs_waiting > 0 &&
      `${counted(hand_overs_waiting, "ended run")} could not be stored yet. Look for hand_over_failed in the log.`,
    used >= NEARLY_FULL_SHARE * limit &&
      used < limit &&
      `The database holds ${megabytes(used)}, and takes no new runs from ${megabytes(limit)}.`,
  ];
}

function settingProblems(env: Env): (string | false)[] {
  const { perMonth, perRun } = tokenLimits(env);
  const counts = [
    ...QUOTA_SETTINGS,
    "USER_TOKENS_PER_MONTH",
    "USER_TOKENS_PER_RUN",
    "USER_MAX_OUTPUT_TOKENS",
    "JUDGE_MAX_OUTPUT_TOKENS",
  ] as const;
  return [
    ...counts.map(
      (name) =>
        env[name] !== undefined &&
        readCount(env[name]) === undefined &&
        `${name} is not a whole number, so its default is used.`,
    ),
    offeredModels(env).length > 0 &&
      perMonth < perRun &&
      "Models are offered, but USER_TOKENS_PER_MONTH is below USER_TOKENS_PER_RUN, so none can play.",
  ];
}
