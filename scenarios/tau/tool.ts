import type { Actor } from "../../core/protocol/action.ts";
import type { JsonObject } from "../../core/protocol/json.ts";
import type { Briefing } from "../../core/protocol/run.ts";
import type { ToolResult as OutsideResult } from "../../core/protocol/tool-calls.ts";
import { type Changes, Database, type Tables, withRecords } from "./database.ts";
import type { Domain } from "./domain.ts";
import { type Dict, ToolError, type Value } from "./python/values.ts";

/** An operation on the database that the agent, the customer or a task's setup can call. */
export interface Tool<Parameter extends string = string> {
  /** The name that a call gives. It must be unique among one player's tools. */
  name: string;
  /**
   * A "write" is meant to change the database, and a "read" looks something up. The grader replays only writes to get
   * the expected database.
   */
  kind: "read" | "write" | "other";
  /** For a write, this matches the words by which a conversation refers to it. Only the diagnosis uses it. */
  topic?: RegExp;
  /** Marks a write that the policy lets the agent make without the customer's confirmation. */
  needsNoConsent?: true;
  /** The player is shown this text, and the build's hash covers it. */
  description: string;
  /**
   * A JSON Schema for each parameter. Argument names are checked, but the types are only advertised, so `run` must cope
   * with any value.
   */
  parameters: Record<Parameter, JsonObject>;
  /** The default values of the optional parameters. A parameter that is not listed here is required. */
  defaults?: Record<string, Value>;
  /** The whole schema of a team's own tool, which is shown in place of one made from `parameters`. */
  schema?: JsonObject;
  /**
   * Returns the call's output, or throws a ToolError for the caller's mistake. Changes made before the throw are kept.
   */
  run(db: Database, given: Record<Parameter, Value>): string;
}

/** Returns its argument. It exists so that `run` is typed by the names in `parameters`. */
export function tool<Parameter extends string>(definition: Tool<Parameter>): Tool {
  return definition;
}

/** An error that would have crashed τ-bench's own environment. It ends a first-edition run. */
export class FatalToolError extends ToolError {}

export interface ToolResult {
  output: string;
  status: "ok" | "error" | "unknown_tool" | "fatal";
  changes: Changes;
}

type ToolContext = { domain: Domain; tables: Tables };

export function toolsOf({ tools, userTools = [] }: Domain, actor: Actor = "agent"): Tool[] {
  return actor === "agent" ? tools : userTools;
}

export function callTool(
  context: ToolContext,
  changes: Changes,
  name: string,
  given: Dict,
  actor: Actor = "agent",
): ToolResult {
  const tools = toolsOf(context.domain, actor);
  const found = tools.find((candidate) => candidate.name === name);
  if (found) return runTool(context, changes, found, given);
  return { output: context.domain.edition.unknownTool(name, tools), status: "unknown_tool", changes };
}

export function runTool({ domain, tables }: ToolContext, changes: Changes, tool: Tool, given: Dict): ToolResult {
  const { name, parameters, defaults = {} } = tool;
  const db = new Database(domain, tables, changes);
  try {
    const missing = Object.keys(parameters).find((parameter) => !given.has(parameter) && !(parameter in defaults));
    const unexpected = [...given.keys()].find((key) => !Object.hasOwn(parameters, key));
    if (unexpected !== undefined) failAsIs(`${name} has no argument '${unexpected}'`);
    if (missing !== undefined) failAsIs(`${name} needs the argument '${missing}'`);
    const output = tool.run(db, { ...defaults, ...Object.fromEntries(given) });
    domain.sync?.(db);
    return { output, status: "ok", changes: db.changes() };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { ...domain.edition.reportError(error), changes: db.changes() };
  }
}

/** Takes in what a team's own tool gave. */
export function withResult(context: ToolContext, changes: Changes, result: OutsideResult): ToolResult {
  const status = result.error ? "error" : "ok";
  return { output: result.output, status, changes: withRecords(context, changes, result.changes) };
}

/** An error that has a second wording, for an edition that rewrites its tools' messages. */
export class RewordedError extends ToolError {
  readonly reworded: string;

  constructor(message: string, reworded: string) {
    super(message);
    this.reworded = reworded;
  }
}

/**
 * Ends a tool call with an error. The first edition shows `message`. The second shows `reworded`, or else `message`
 * with its first letter capitalized.
 */
export function fail(message: string, reworded?: string): never {
  throw reworded === undefined ? new ToolError(message) : new RewordedError(message, reworded);
}

/** Works like `fail`, but no edition capitalizes the message. Use it when the message begins with an identifier. */
export function failAsIs(message: string): never {
  return fail(message, message);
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

/** Describes tools as a model is shown them, sorted by name. */
export function advertised(tools: Tool[]): Briefing["tools"] {
  return tools
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, description, parameters, defaults = {}, schema }) => ({
      name,
      description,
      parameters: schema ?? {
        type: "object",
        properties: parameters,
        required: Object.keys(parameters).filter((key) => !(key in defaults)),
      },
    }));
}
