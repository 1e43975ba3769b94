import { and, eq, sql } from "drizzle-orm";
import type { Note, NoteRequest } from "../core/protocol/evidence.ts";
import type { Retry } from "../core/protocol/idempotency.ts";
import { LIMITS } from "../core/protocol/limits.ts";
import { createOnce } from "./create-once.ts";
import type { Database } from "./database.ts";
import { newId, now } from "./ids.ts";
import { notes, runs } from "./schema.ts";

/** Returns undefined when the run has reached its limit of notes, or has just been deleted. */
export async function createNote(
  db: Database,
  runId: string,
  author: Note["author"],
  request: NoteRequest,
  retry: Retry | null,
): Promise<Note | undefined> {
  const { label, note, action_sequence } = request;
  const values = { id: newId("note"), runId, label, note, actionSequence: action_sequence, author, createdAt: now() };
  const hasRoom = sql`${db.$count(runs, eq(runs.id, runId))} = 1 and ${db.$count(notes, eq(notes.runId, runId))} < ${LIMITS.notes}`;
  const row = await createOnce(db, notes, values, retry, hasRoom);
  return row && noteFromRow(row);
}

/** Returns false when the run has no such note, or when `author` is given and did not write it. */
export async function deleteNote(db: Database, runId: string, id: string, author?: Note["author"]): Promise<boolean> {
  const which = and(eq(notes.id, id), eq(notes.runId, runId), author && eq(notes.author, author));
  return (await db.delete(notes).where(which).returning({ id: notes.id })).length > 0;
}

export async function listNotes(db: Database, runId: string): Promise<Note[]> {
  const rows = await db.select().from(notes).where(eq(notes.runId, runId)).orderBy(notes.createdAt);
  return rows.map(noteFromRow);
}

function noteFromRow({ id, label, note, actionSequence, author, createdAt }: typeof notes.$inferSelect): Note {
  return { id, label, note, action_sequence: actionSequence, author, created_at: createdAt };
}
