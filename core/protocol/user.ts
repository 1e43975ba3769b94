import { z } from "zod";
import type { PastAction } from "./action.ts";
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
  .meta({ id: "User", description: "Who plays the user: the task's script, a model, or the caller itself." });
export type User = z.infer<typeof User>;

/** All that a model is told in order to play the user. */
export interface UserBrief {
  instruction: string;
  tools: { name: string; description: string; parameters: Record<string, unknown> }[];
  /** A data set's own rules for its users. */
  guidelines: string | undefined;
  /** The scenario's rules, one to a line. They follow the lab's general ones, and `guidelines` replace both. */
  rules: string[];
  /** What the agent has said before the first action. */
  greeting: string;
  /** The conversation before the first action, for a task that starts in the middle of one. */
  earlier?: readonly Pick<PastAction, "actor" | "request" | "response">[];
  /** What the user writes to end the conversation. */
  stopToken: string;
  /** What the user's tools are called together, in a transcript. */
  toolsLabel: string;
  /** Whether the model is asked at temperature 0, where it takes that well. */
  isRepeatable: boolean;
}

/** All that a judge is told, beside the run's actions. */
export interface JudgeBrief {
  /** The statements that must all be true of the run. A task with none needs no judge. */
  assertions: string[];
  /** What the agent has said before the first action. */
  greeting: string;
  /** The conversation before the first action, for a task that starts in the middle of one. */
  earlier?: readonly Pick<PastAction, "actor" | "request" | "response">[];
  /** The field of a tool call in which this build takes the agent's visible text to be. */
  besideCall: "content" | "reasoning";
}

/** A judge's verdict on each of a task's natural-language assertions, in the same order. */
export const Verdicts = z.array(z.object({ assertion: z.string(), met: z.boolean(), reasoning: z.string() }));
export type Verdicts = z.infer<typeof Verdicts>;

/** Whether the lab plays the user. */
export function isSimulated(user: User | null | undefined): user is User {
  return Boolean(user) && user?.kind !== "recorded";
}

/** Whether an observation's `turn` belongs to a player that the lab plays: the judge or a simulated user. */
export function isLabTurn(turn: unknown, user: User | null | undefined): boolean {
  return turn === "judge" || (turn === "user" && isSimulated(user));
}

export const ModelOffer = z.object({
  models: z.array(z.object({ id: z.string().describe("A * at the end stands for any name.") })),
  judge: z.object({ id: z.string() }).nullable().describe("The model that judges natural-language assertions."),
  server_sha256: z.string().nullable().describe("Of the base URL that serves them, if it is not their providers."),
  budget: z.object({ tokens_left: Count, tokens_per_run: Count }),
});
export type ModelOffer = z.infer<typeof ModelOffer>;
