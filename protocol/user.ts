import { z } from "zod";
import { Count, Label } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const MODEL_USER_KINDS = ["llm", "react", "verify", "reflection"] as const;

export const ModelUser = z.strictObject({
  kind: z.enum(MODEL_USER_KINDS),
  model: Label.describe("One that GET /api/v1/models offers."),
  persona: z.string().min(1).max(LIMITS.noteChars).optional().describe("A built-in persona's name, or your own text."),
});
export type ModelUser = z.infer<typeof ModelUser>;

export const User = z
  .discriminatedUnion("kind", [z.strictObject({ kind: z.enum(["scripted", "recorded"]) }), ModelUser])
  .meta({ id: "User", description: "Who plays the customer: the task's script, a model, or the caller itself." });
export type User = z.infer<typeof User>;

/** A customer ends the conversation by writing this. */
export const STOP = "###STOP###";

/** Whether the lab plays the user. */
export function isSimulated(user: User | null | undefined): user is User {
  return Boolean(user) && user?.kind !== "recorded";
}

export const ModelOffer = z.object({
  models: z.array(z.object({ id: z.string().describe("A * at the end stands for any name.") })),
  server_sha256: z.string().nullable().describe("Of the base URL that serves them, if it is not their providers."),
  budget: z.object({ tokens_left: Count, tokens_per_run: Count }),
});
export type ModelOffer = z.infer<typeof ModelOffer>;
