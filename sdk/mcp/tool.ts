import { z } from "zod";
import type { JsonObject } from "../../core/protocol/json.ts";
import type { Client } from "../client.ts";
import { ConfigurationError } from "../errors.ts";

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

interface Definition<Input extends z.ZodObject> {
  description: string;
  /** The schema that arguments are validated against. */
  input: Input;
  /**
   * The schema to advertise, if it is stricter than `input`. An action tool accepts more than it advertises, so that
   * the lab sees an agent's mistakes and records them.
   */
  shown?: z.ZodObject;
  readOnly?: true;
  run(client: Client, input: z.infer<Input>): Promise<unknown>;
}

export function tool<Input extends z.ZodObject>(name: string, definition: Definition<Input>): Tool {
  const { description, input, shown = input, readOnly = false, run } = definition;
  return {
    name: `tavernbench_${name}`,
    description,
    shown,
    readOnly,
    async call(client, args) {
      // Many hosts send null, and some models an empty string, for an argument that they mean to omit. An empty
      // `content` is kept, because it is the agent's message.
      const present = Object.entries(args).filter(
        ([key, value]) => value !== null && (value !== "" || key === "content"),
      );
      const { data, error } = input.safeParse(Object.fromEntries(present));
      if (data) return run(client, data);
      const [issue] = error?.issues ?? [];
      throw new ConfigurationError(`The argument ${issue?.path.join(".")} is not valid. ${issue?.message}.`);
    },
  };
}
