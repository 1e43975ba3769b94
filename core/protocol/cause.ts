import { z } from "zod";
import { Ordinal } from "./fields.ts";

export const Owner = z.enum(["agent", "user", "task", "infrastructure"]);
export type Owner = z.infer<typeof Owner>;

/** The owners by which a report counts failed runs. */
export const ReportedOwner = z.enum([...Owner.options, "unclear"]);
export type ReportedOwner = z.infer<typeof ReportedOwner>;

export const DecidedBy = z.enum(["rules", "model", "person"]).describe("Who chose the cause.");
export type DecidedBy = z.infer<typeof DecidedBy>;

/** A cause without its wording and evidence, as lists and reports hold it. */
export const BriefCause = z.object({ code: z.string(), owner: Owner, action_sequence: Ordinal.nullable() });
export type BriefCause = z.infer<typeof BriefCause>;

/** Whether two causes name the same action and the same owner, whatever they call the fault. */
export function sameBlame(one: Omit<BriefCause, "code">, other: Omit<BriefCause, "code">): boolean {
  return one.action_sequence === other.action_sequence && one.owner === other.owner;
}

/** A cause in a few words, as in "forbidden_write (agent, action 7)". */
export function briefCauseText({ code, owner, action_sequence }: BriefCause): string {
  return `${code} (${owner}${action_sequence ? `, action ${action_sequence}` : ""})`;
}

/** The code of a cause that a person or a model names, or of a team's own rule. */
export const CauseCode = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,59}$/, "expected up to 60 lower-case letters, digits and _, starting with a letter");
