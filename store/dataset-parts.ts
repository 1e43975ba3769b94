import { and, desc, eq, gt, lte, ne, notInArray, sql } from "drizzle-orm";
import { ApiError, invalidField } from "../core/protocol/api-error.ts";
import { sha256Hex } from "../core/protocol/digest.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { among, type Database, insertIf } from "./database.ts";
import { now } from "./ids.ts";
import { datasetParts } from "./schema.ts";

// A part is first pending, and counts against its account's limit. Once a data set has used it, or it has waited too
// long, it is spare: it blocks nothing, but is kept for a repeated request or for another upload that shares it. A part
// is spare when it expires within SPARE_MS.

const PENDING_MS = 60 * 60_000;
const SPARE_MS = 60 * 60_000;
/** An account has room for two uploads of the largest size, and keeps as many spare parts. */
const MAX_PARTS = 2 * LIMITS.datasetParts;

export async function savePart(db: Database, accountId: string, text: string): Promise<string> {
  const part = { accountId, sha256: sha256Hex(text), expiresAt: now(PENDING_MS + SPARE_MS), text };
  const ofAccount = eq(datasetParts.accountId, accountId);
  const spareUntil = now(SPARE_MS);
  const spare = and(ofAccount, lte(datasetParts.expiresAt, spareUntil));
  const otherPending = and(ofAccount, gt(datasetParts.expiresAt, spareUntil), ne(datasetParts.sha256, part.sha256));
  const newestSpare = db
    .select({ sha256: datasetParts.sha256 })
    .from(datasetParts)
    .where(and(spare, gt(datasetParts.expiresAt, now())))
    .orderBy(desc(datasetParts.expiresAt))
    .limit(MAX_PARTS);
  const [, kept] = await db.batch([
    db.delete(datasetParts).where(and(spare, notInArray(datasetParts.sha256, newestSpare))),
    insertIf(db, datasetParts, part, sql`${db.$count(datasetParts, otherPending)} < ${MAX_PARTS}`)
      .onConflictDoUpdate({ target: [datasetParts.accountId, datasetParts.sha256], set: { expiresAt: part.expiresAt } })
      .returning({ sha256: datasetParts.sha256 }),
  ]);
  if (kept.length > 0) return part.sha256;
  throw new ApiError(
    "rate_limited",
    `The account has ${MAX_PARTS} parts that no data set has used. Each counts for an hour.`,
    { retry_after_seconds: PENDING_MS / 1000 },
  );
}

/** Joins uploaded parts in the given order. */
export async function joinParts(db: Database, accountId: string, hashes: string[]): Promise<string> {
  const rows = await db
    .select({ sha256: datasetParts.sha256, text: datasetParts.text })
    .from(datasetParts)
    .where(and(eq(datasetParts.accountId, accountId), among(datasetParts.sha256, hashes)));
  const texts = new Map(rows.map(({ sha256, text }) => [sha256, text]));
  const missing = hashes.findIndex((hash) => !texts.has(hash));
  if (missing >= 0) throw invalidField(`parts.${missing}`, `Part ${missing} has not been uploaded, or has expired.`);
  return hashes.map((hash) => texts.get(hash)).join("");
}

/** Makes the parts that a data set has used spare. */
export async function releaseParts(db: Database, accountId: string, hashes: string[]): Promise<void> {
  await db
    .update(datasetParts)
    .set({ expiresAt: now(SPARE_MS) })
    .where(and(eq(datasetParts.accountId, accountId), among(datasetParts.sha256, hashes)));
}
