import { z } from "zod";
import { findSchemaFault } from "../../../core/protocol/schema-fault.ts";
import { dumps, JsonError, loads } from "../../../scenarios/tau/python/json.ts";
import { toPlain, type Value } from "../../../scenarios/tau/python/values.ts";
import { Script, type Task } from "../../../scenarios/tau/wire.ts";
import { FileError } from "../file-error.ts";
import { readTextFile } from "../files.ts";

/** Matches a call's arguments after `withExactArguments` has turned them into JSON text. */
export const ExactArguments = z.string("expected an object").startsWith("{", "expected an object");

/** A task as τ-bench writes it, after `withExactArguments`. A script is our addition. */
export const UpstreamTask = z.object({
  user_id: z.string(),
  instruction: z.string().min(1),
  actions: z.array(z.object({ name: z.string(), kwargs: ExactArguments })),
  outputs: z.array(z.string()).default([]),
  script: Script.optional(),
});

export function taskFrom(id: string, { actions, script, ...task }: z.infer<typeof UpstreamTask>): Task {
  return {
    id,
    ...task,
    actions: actions.map(({ name, kwargs }) => ({ name, arguments: kwargs })),
    ...(script && { script }),
  };
}

const EXACT_OBJECTS = ["arguments", "agent_data", "user_data"];

/**
 * Converts to plain JSON, but keeps each call's arguments and a task's own data as JSON text, so that 10.0 stays
 * distinct from 10.
 */
export function withExactArguments(value: Value): unknown {
  return toPlain(value, (member, key) => {
    if (key === "kwargs" || (member instanceof Map && EXACT_OBJECTS.includes(key))) return dumps(member);
    return typeof member === "string" ? member.toWellFormed() : undefined;
  });
}

/** Reads a JSON file as Python would, with integers distinct from floats. Errors name the file as `shownAs`. */
export async function readPythonJson(path: string, shownAs = path): Promise<Value> {
  const text = await readTextFile(path);
  try {
    return loads(text);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    throw new FileError(
      `Cannot read ${shownAs}: ${text.trim() === "" ? "it is empty" : `it is not valid JSON: ${error.message}`}.`,
    );
  }
}

/**
 * Returns the value as the schema reads it, or throws a FileError that says in plain words what is wrong where. `place`
 * names the file, and may end with an item in it, as in "tasks.json, task 3".
 */
export function parsed<Schema extends z.ZodType>(schema: Schema, value: unknown, place: string): z.infer<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const item = /, ([a-z]+ \d+)$/.exec(place);
  throw new FileError(`Cannot read ${place.slice(0, item?.index)}: ${findSchemaFault(schema, value, item?.[1])}.`);
}
