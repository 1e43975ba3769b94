import { eq, sql } from "drizzle-orm";
import type { Finding, Opinion } from "../core/protocol/diagnosis.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { type Database, insertIf } from "./database.ts";
import { opinions, runs } from "./schema.ts";

/** Replaces the model's earlier opinion. Returns undefined if the run has no room for another, or was just deleted. */
export async function saveOpinion(
  db: Database,
  runId: string,
  { model, ...said }: Opinion,
): Promise<Finding | undefined> {
  const finding: Finding = { ...said, basis: "model", details: { model } };
  const others = db.$count(opinions, sql`${opinions.runId} = ${runId} and ${opinions.model} <> ${model}`);
  const hasRoom = sql`${db.$count(runs, eq(runs.id, runId))} = 1 and ${others} < ${LIMITS.opinions}`;
  const [row] = await insertIf(db, opinions, { runId, model, finding }, hasRoom)
    .onConflictDoUpdate({ target: [opinions.runId, opinions.model], set: { finding } })
    .returning();
  return row?.finding;
}

export async function listOpinions(db: Database, runId: string): Promise<Finding[]> {
  const rows = await db.select().from(opinions).where(eq(opinions.runId, runId)).orderBy(opinions.model);
  return rows.map(({ finding }) => finding);
}
