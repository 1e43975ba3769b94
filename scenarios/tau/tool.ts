import type { Actor } from "../../core/protocol/action.ts";
import type { JsonObject } from "../../core/protocol/json.ts";
import type { Briefing } from "../../core/protocol/run.ts";
import { type Changes, Database, type Tables } from "./database.ts";
import type { Domain } from "./domain.ts";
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
  /** JSON Schemas. The types are only advertised, and a value is used as it came. */
  parameters: Record<Parameter, JsonObject>;
  /** Of the parameters that may be left out. */
  defaults?: Record<string, Value>;
  /** Returns the output, or throws a ToolError. */
  run(db: Database, given: Record<Parameter, Value>): string;
}

/** Only so that `run` is typed by the names in `parameters`. */
export function tool<Parameter extends string>(definition: Tool<Parameter>): Tool {
  return definition;
}

/** What would have crashed the first edition's own environment. There it ends the run. */
export class FatalToolError extends ToolError {}

export interface Called {
  output: string;
  status: "ok" | "error" | "unknown_tool" | "fatal";
  changes: Changes;
}

type Place = { domain: Domain; tables: Tables };

export function toolsOf({ tools, userTools = [] }: Domain, actor: Actor = "agent"): Tool[] {
  return actor === "agent" ? tools : userTools;
}

export function callTool(place: Place, changes: Changes, name: string, given: Dict, actor: Actor = "agent"): Called {
  const tools = toolsOf(place.domain, actor);
  const found = tools.find((candidate) => candidate.name === name);
  if (found) return runTool(place, changes, found, given);
  return { output: place.domain.edition.unknownTool(name, tools), status: "unknown_tool", changes };
}

export function runTool({ domain, tables }: Place, changes: Changes, tool: Tool, given: Dict): Called {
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

/** An error that has a second wording, for an edition that rewrites its tools' messages. */
export class RewordedError extends ToolError {
  readonly reworded: string;

  constructor(message: string, reworded: string) {
    super(message);
    this.reworded = reworded;
  }
}

/** Ends a tool call with an error. The second edition gives `reworded`, or else the message with a capital. */
export function fail(message: string, reworded?: string): never {
  throw reworded === undefined ? new ToolError(message) : new RewordedError(message, reworded);
}

/** For a message that begins with a name, which takes no capital in any edition. */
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

/** Tools as a model is shown them. */
export function advertised(tools: Tool[]): Briefing["tools"] {
  return tools
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, description, parameters, defaults = {} }) => ({
      name,
      description,
      parameters: {
        type: "object",
        properties: parameters,
        required: Object.keys(parameters).filter((key) => !(key in defaults)),
      },
    }));
}
