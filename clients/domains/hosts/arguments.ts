import { z } from "zod";
import { isJsonObject } from "../../../core/protocol/json.ts";
import { findSchemaFault } from "../../../core/protocol/schema-fault.ts";
import type { ToolSpec } from "../../../core/protocol/tool-calls.ts";

/** Gives a fault for the agent to read, or else the optional arguments whose null means that they were left out. */
export type ArgumentCheck = (argumentsText: string) => { fault: string } | { omit: string[] };

export function argumentCheck({ name, parameters }: ToolSpec): ArgumentCheck {
  const schema = toZod(name, parameters);
  const { properties = {}, required = [] } = parameters as { properties?: object; required?: string[] };
  const names = Object.keys(properties);
  const takes = names.map((key) => (required.includes(key) ? key : `${key} (optional)`)).join(", ") || "no arguments";
  const refuse = (fault: string) => ({ fault: `Invalid arguments: ${fault}. ${name} takes ${takes}.` });

  return (text) => {
    let given: unknown;
    try {
      given = JSON.parse(text);
    } catch {
      return refuse("they are not JSON");
    }
    if (!isJsonObject(given)) return refuse("they should be an object");
    const missing = required.find((key) => !Object.hasOwn(given, key));
    if (missing !== undefined) return refuse(`the call has no "${missing}"`);

    const nulls = names.filter((key) => given[key] === null && !required.includes(key));
    const issues = nulls.length > 0 ? (schema.safeParse(given).error?.issues ?? []) : [];
    const omit = nulls.filter((key) => issues.some(({ path }) => path[0] === key));
    for (const key of omit) delete given[key];
    const fault = findSchemaFault(schema, given, "the call");
    return fault ? refuse(fault) : { omit };
  };
}

function toZod(name: string, parameters: ToolSpec["parameters"]): z.ZodType {
  // JSON Schema drops a pattern's flags, so text formats are left to the zod schema that they came from.
  const withoutFormats = JSON.stringify(parameters, (key, value) =>
    (key === "pattern" || key === "format") && typeof value === "string" ? undefined : value,
  );
  try {
    return z.fromJSONSchema(JSON.parse(withoutFormats));
  } catch (error) {
    throw new Error(`The arguments of "${name}" cannot be checked: ${(error as Error).message}. Use simpler types.`);
  }
}
