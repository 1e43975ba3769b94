import { z } from "zod";
import type { JsonObject } from "../../core/protocol/json.ts";
import type { Client } from "../client.ts";
import { ConfigurationError } from "../errors.ts";
import { Place, pageOf, type ToolCall } from "./paging.ts";

const PREFIX = "tavernbench_";

export interface Tool {
  name: string;
  description: string;
  /** The schema of the arguments that is advertised to the model. */
  shown: z.ZodObject;
  /** True if the tool changes nothing in the lab. */
  readOnly: boolean;
  /** Validates the arguments and runs the tool. Throws a `ConfigurationError` if they are invalid. */
  call(client: Client, args: JsonObject): Promise<unknown>;
}

export const RunId = z.object({ run_id: z.string().describe("From the reply that started the run.") });

interface Definition<Input extends z.ZodObject, Reply> {
  description: string;
  /** The schema that arguments are validated against. */
  input: Input;
  /**
   * The schema to advertise, if it is stricter than `input`. An action tool accepts more than it advertises, so that
   * the lab sees an agent's mistakes and records them.
   */
  shown?: z.ZodObject;
  /** A read-only tool is called again for the rest of a long reply, so it also takes `path` and `from`. */
  readOnly?: true;
  run(client: Client, input: z.infer<Input>): Promise<Reply>;
  /** A tool that changes something cannot be called again. If its reply can be long, this says who has the rest. */
  readOn?(place: Place, reply: Reply, input: z.infer<Input>): ToolCall;
}

export function tool<Input extends z.ZodObject, Reply>(name: string, definition: Definition<Input, Reply>): Tool {
  const { description, input, shown = input, readOnly = false, run, readOn } = definition;
  return {
    name: PREFIX + name,
    description,
    shown: readOnly ? shown.extend(Place.shape) : shown,
    readOnly,
    async call(client, args) {
      const given = parseArguments(input, args);
      const asked = readOnly ? parseArguments(Place, args) : {};
      const reply = await run(client, given);
      if (readOnly) return pageOf(reply, asked, (place) => toolCall(name, { ...given, ...place }));
      return readOn ? pageOf(reply, asked, (place) => readOn(place, reply, given)) : reply;
    },
  };
}

export function toolCall(name: string, args: JsonObject): ToolCall {
  return { tool: PREFIX + name, arguments: args };
}

function parseArguments<Schema extends z.ZodObject>(schema: Schema, args: JsonObject): z.infer<Schema> {
  // Many hosts send null, and some models an empty string, for an argument that they mean to omit. An empty `content`
  // is kept, because it is the agent's message.
  const present = Object.entries(args).filter(([key, value]) => value !== null && (value !== "" || key === "content"));
  const { data, error } = schema.safeParse(Object.fromEntries(present));
  if (data) return data;
  const [issue] = error?.issues ?? [];
  throw new ConfigurationError(`The argument ${issue?.path.join(".")} is not valid. ${issue?.message}.`);
}
