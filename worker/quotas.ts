import { ApiError } from "../core/protocol/api-error.ts";
import { megabytes } from "../core/protocol/figures.ts";
import type { Quota } from "../core/protocol/status.ts";
import { readCount } from "../models/offer.ts";
import type { Database } from "../store/database.ts";
import { readUsed } from "../store/usage.ts";

const MB = 1e6;
/** The database's limit is 80% of D1's 10 GB, which leaves room to seal the active runs and to sign in. */
const DEFAULTS = { MAX_ACTIVE_RUNS: 500, MAX_STORED_MB: 2000, MAX_DATABASE_MB: 8000 };
const ACTIVE_WAIT_SECONDS = 2;
const STORAGE_WAIT_SECONDS = 60 * 60;

export type QuotaSettings = { [Name in keyof typeof DEFAULTS]?: string | number };
export const QUOTA_SETTINGS = Object.keys(DEFAULTS) as (keyof QuotaSettings)[];

export interface Quotas {
  active_runs: Quota;
  stored_bytes: Quota;
  database_bytes: Quota;
}

export async function readQuotas(db: Database, settings: QuotaSettings, accountId: string): Promise<Quotas> {
  const used = await readUsed(db, accountId);
  const limit = (name: keyof QuotaSettings) => readCount(settings[name]) ?? DEFAULTS[name];
  return {
    active_runs: { used: used.activeRuns, limit: limit("MAX_ACTIVE_RUNS") },
    stored_bytes: { used: used.storedBytes, limit: limit("MAX_STORED_MB") * MB },
    database_bytes: { used: used.databaseBytes, limit: limit("MAX_DATABASE_MB") * MB },
  };
}

export function isReached({ used, limit }: Quota): boolean {
  return used >= limit;
}

export function storageQuotaError({ stored_bytes, database_bytes }: Quotas): ApiError | null {
  if (isReached(database_bytes)) {
    const message =
      "The lab's database is nearly full, so it takes no new runs. What is stored can still be read and deleted.";
    return refusal("database_bytes", message, STORAGE_WAIT_SECONDS);
  }
  if (!isReached(stored_bytes)) return null;
  const message = `The account has stored its ${megabytes(stored_bytes.limit)}. Delete some runs or data sets, or wait for runs to expire.`;
  return refusal("stored_bytes", message, STORAGE_WAIT_SECONDS);
}

export async function requireRoom(db: Database, settings: QuotaSettings, accountId: string): Promise<void> {
  const lack = storageQuotaError(await readQuotas(db, settings, accountId));
  if (lack) throw lack;
}

export function tooManyActive({ active_runs }: Quotas): ApiError {
  const message = `The account has its ${active_runs.limit} active runs. Finish or abort one. An abandoned run ends after 30 minutes.`;
  return refusal("active_runs", message, ACTIVE_WAIT_SECONDS);
}

function refusal(quota: keyof Quotas, message: string, retry_after_seconds: number): ApiError {
  return new ApiError("rate_limited", message, { quota, retry_after_seconds });
}
