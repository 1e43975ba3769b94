import type { z } from "zod";

/** Tables of records by id, as db.json has them. Annotate `run`'s first parameter to give them your own types. */
// biome-ignore lint/suspicious/noExplicitAny: A first draft should be able to use a record's fields without declaring them.
export type Database = Record<string, any>;

type ToolParameters = z.core.$ZodShape | z.core.$ZodObject;
type ArgumentsOf<P extends ToolParameters> = P extends z.core.$ZodObject
  ? z.output<P>
  : z.output<z.ZodObject<Extract<P, z.core.$ZodShape>>>;

export interface Tool<P extends ToolParameters = ToolParameters, Db = Database, Result = unknown> {
  /** What the agent is told about the tool. */
  description: string;
  /** Whether the tool may change the database. */
  write?: boolean;
  /** A zod schema for each argument, or one `z.object`. */
  parameters?: P;
  /** A string that it returns goes to the agent as it is, and anything else as JSON. It may be async. */
  run(db: Db, args: ArgumentsOf<P>): Result;
}

// These are registered symbols because a library of tools may bring its own copy of this package.
export const TOOL_MARK = Symbol.for("tavernbench.tool");
export const TOOL_ERROR_MARK = Symbol.for("tavernbench.ToolError");

/** Defines one of a domain's tools. Export it from tools.ts under the name that the agent should call. */
export function tool<P extends ToolParameters = Record<never, never>, Db = Database, Result = unknown>(
  definition: Tool<P, Db, Result>,
): Tool<P, Db, Result> {
  return Object.assign({ [TOOL_MARK]: true }, definition);
}

/** Refuses a call. The agent reads the message, and whatever the tool had changed is rolled back. */
export class ToolError extends Error {
  override readonly name: string = "ToolError";
}
Object.defineProperty(ToolError.prototype, TOOL_ERROR_MARK, { value: true });
