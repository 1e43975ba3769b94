import { z } from "zod";
import { LIMITS } from "./limits.ts";

export const Label = z.string().min(1).max(LIMITS.labelChars);
/** Matches a character that leaves a mark. U+2800 is the blank Braille cell, which Unicode counts as a symbol. */
const VISIBLE = /[^\s\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/u;
export const BLANK_NAME = "A name needs more than spaces and invisible characters";

/** Whether a value is text that has characters and yet shows nothing. */
export function isBlank(value: unknown): boolean {
  return typeof value === "string" && value !== "" && !VISIBLE.test(value);
}

/**
 * A name that a person types. Replies use `Label`, because a name that an earlier release stored may be blank. So does
 * whatever starts or plays a run, since a resume or an import sends such a name again.
 */
export const Name = Label.refine((text) => !isBlank(text), BLANK_NAME);
/** A task id may be longer than a label, since a benchmark's id may spell out the whole task. */
export const TaskId = z.string().min(1).max(LIMITS.taskIdChars);
export const ShortText = z.string().max(LIMITS.labelChars);
export const NoteText = z.string().max(LIMITS.noteChars);
export const Ordinal = z.int().min(1);
export const Count = z.int().min(0);
export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/);
export const OpenObject = z.record(z.string(), z.unknown());
export const Deleted = z.object({ deleted: z.literal(true) });
export const Timestamp = z.iso.datetime({ precision: 6 });

/** Formats a time in UTC with six decimals, so that timestamps sort correctly as text. */
export function timestamp(epochMs: number): string {
  return new Date(epochMs).toISOString().replace("Z", "000Z");
}

export const PageQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).optional().describe(`50 by default. A page holds at most ${LIMITS.pageSize}.`),
  cursor: Label.optional().describe("The next_cursor of the page before."),
});
export type PageQuery = z.infer<typeof PageQuery>;
