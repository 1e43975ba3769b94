import { eq, lte, sql } from "drizzle-orm";
import { ApiError } from "../core/protocol/api-error.ts";
import { sha256Hex } from "../core/protocol/digest.ts";
import type { Database } from "./database.ts";
import { now } from "./ids.ts";
import { signInAttempts } from "./schema.ts";

const WINDOW_MS = 15 * 60_000;

export interface Allowance {
  subject: string;
  failures: number;
}

/**
 * Runs `attempt` unless one of the subjects has failed too often. An attempt is counted before it runs and given back
 * if it succeeds, so a burst of guesses cannot slip in while the first is being hashed.
 */
export async function throttled<T>(db: Database, allowances: Allowance[], attempt: () => Promise<T>): Promise<T> {
  await db.delete(signInAttempts).where(lte(signInAttempts.resetsAt, now()));
  for (const [index, { subject, failures }] of allowances.entries()) {
    const [used] = await db
      .insert(signInAttempts)
      .values({ subjectHash: sha256Hex(subject), count: 1, resetsAt: now(WINDOW_MS) })
      .onConflictDoUpdate({ target: signInAttempts.subjectHash, set: { count: sql`${signInAttempts.count} + 1` } })
      .returning();
    if (used && used.count > failures) {
      // An attempt that is turned away guesses nothing, so a locked name does not go on to lock its address.
      await giveBack(db, allowances.slice(0, index));
      throw tooManyAttempts(used.resetsAt);
    }
  }

  const result = await attempt();
  await giveBack(db, allowances);
  return result;
}

export async function forgetFailures(db: Database, { subject }: Allowance): Promise<void> {
  await db.delete(signInAttempts).where(eq(signInAttempts.subjectHash, sha256Hex(subject)));
}

async function giveBack(db: Database, allowances: Allowance[]): Promise<void> {
  for (const { subject } of allowances) {
    await db
      .update(signInAttempts)
      .set({ count: sql`${signInAttempts.count} - 1` })
      .where(eq(signInAttempts.subjectHash, sha256Hex(subject)));
  }
}

function tooManyAttempts(resetsAt: string): ApiError {
  const seconds = Math.max(1, Math.ceil((Date.parse(resetsAt) - Date.now()) / 1000));
  const message = `Too many failed attempts. Try again in ${Math.ceil(seconds / 60)} min.`;
  return new ApiError("rate_limited", message, { retry_after_seconds: seconds });
}
