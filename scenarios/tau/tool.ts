import type { JsonObject } from "../../protocol/json.ts";
import { type Changes, Database, type Tables } from "./database.ts";
import { type Dict, ToolError, type Value } from "./python/values.ts";

export interface Tool<Parameter extends string = string> {
  name: string;
  /** A write is meant to change the database. */
  kind: "read" | "write" | "other";
  /** For a write, the words by which a conversation speaks of it. The diagnosis goes by them. */
  topic?: RegExp;
  /** For a write that the policy lets an agent make unasked. */
  needsNoConsent?: true;
  description: string;
  /** JSON Schemas. All are required. The types are only advertised, and a value is used as it came. */
  parameters: Record<Parameter, JsonObject>;
  /** Returns the output, or throws a ToolError. */
  run(db: Database, given: Record<Parameter, Value>): string;
}

/** Only so that `run` is typed by the names in `parameters`. */
export function tool<Parameter extends string>(definition: Tool<Parameter>): Tool {
  return definition;
}

/** What would have crashed τ-bench's own environment. It ends the run. */
export class FatalToolError extends ToolError {}

export interface Called {
  output: string;
  status: "ok" | "error" | "unknown_tool" | "fatal";
  changes: Changes;
}

export function callTool(tools: Tool[], tables: Tables, changes: Changes, name: string, given: Dict): Called {
  const found = tools.find((candidate) => candidate.name === name);
  if (!found) return { output: `Unknown action ${name}`, status: "unknown_tool", changes };

  const db = new Database(tables, changes);
  try {
    const missing = Object.keys(found.parameters).find((parameter) => !given.has(parameter));
    const unexpected = [...given.keys()].find((key) => !Object.hasOwn(found.parameters, key));
    if (unexpected !== undefined) throw new ToolError(`${name} has no argument '${unexpected}'`);
    if (missing !== undefined) throw new ToolError(`${name} needs the argument '${missing}'`);
    const output = found.run(db, Object.fromEntries(given));
    return { output, status: "ok", changes: db.changes() };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const status = error instanceof FatalToolError ? "fatal" : "error";
    return { output: `Error: ${error.message}`, status, changes: db.changes() };
  }
}

export function refuse(message: string): never {
  throw new ToolError(message);
}

export const text = (description: string): JsonObject => ({ type: "string", description });
export const integer = (description: string): JsonObject => ({ type: "integer", description });
export const oneOf = (values: string[], description: string): JsonObject => ({ ...text(description), enum: values });
export const listOf = (items: JsonObject, description: string): JsonObject => ({ type: "array", items, description });
export const objectOf = (properties: JsonObject): JsonObject => ({
  type: "object",
  properties,
  required: Object.keys(properties),
});

export function isWrite(tools: Tool[], name: unknown): boolean {
  return tools.some((tool) => tool.name === name && tool.kind === "write");
}
