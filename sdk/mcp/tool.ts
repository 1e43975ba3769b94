import { z } from "zod";
import type { JsonObject } from "../../core/protocol/json.ts";
import type { Client } from "../client.ts";
import { ConfigurationError } from "../errors.ts";

export interface Tool {
  name: string;
  description: string;
  /** The arguments, as a model is told of them. */
  shown: z.ZodObject;
  readOnly: boolean;
  call(client: Client, given: JsonObject): Promise<unknown>;
}

export const RunId = z.object({ run_id: z.string().describe("From the reply that started the run.") });

interface Definition<Input extends z.ZodObject> {
  description: string;
  input: Input;
  /** Where it is stricter than `input`, because the lab should see a player's mistakes and record them. */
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
    async call(client, given) {
      // Many hosts send null, and some models an empty text, for an argument that they mean to leave out.
      const present = Object.entries(given).filter(
        ([key, value]) => value !== null && (value !== "" || key === "content"),
      );
      const { data, error } = input.safeParse(Object.fromEntries(present));
      if (data) return run(client, data);
      const [issue] = error?.issues ?? [];
      throw new ConfigurationError(`The argument ${issue?.path.join(".")} is not valid. ${issue?.message}.`);
    },
  };
}
