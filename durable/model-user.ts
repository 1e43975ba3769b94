import { readUsage, sumTokens, totalUsage } from "../analysis/usage.ts";
import { ask, type Question } from "../models/ask.ts";
import type { Environment } from "../models/catalog.ts";
import { speakAsCustomer } from "../models/customer.ts";
import { ModelError } from "../models/error.ts";
import type { OfferSettings } from "../models/offer.ts";
import { compatibleModel, hostedModel, ModelSetupError } from "../models/providers.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Usage } from "../protocol/report.ts";
import { sendable } from "../protocol/sendable.ts";
import type { RecordedAction } from "../protocol/trace.ts";
import type { ModelUser } from "../protocol/user.ts";
import { logError } from "./log.ts";

const RETRIES = 3;
const CALL_MS = 2 * 60_000;
const MAX_OUTPUT_TOKENS = 2048;

/** The fields of the user's `respond`, or why the run ends unscored. */
export type Turn = { said: JsonObject } | { ending: "user_failed" | "budget_exhausted"; detail: string };

interface Request {
  user: ModelUser;
  instruction: string;
  actions: RecordedAction[];
  tokensLeft: number;
  signal: AbortSignal;
}

class OverBudget extends Error {}

/** Asks one of the operator's models for the customer's next message. It sees the messages, and no tool call. */
export async function modelTurn(
  settings: OfferSettings,
  { user, instruction, actions, tokensLeft, signal }: Request,
): Promise<Turn> {
  const beganMs = Date.now();
  const used: Usage[] = [];
  const lines = actions
    .filter(({ request, response }) => request.action === "respond" && response.ok)
    .map(({ actor, request }) => ({ actor, text: String(request.content) }));
  try {
    const [env, baseUrl] = [settings as Environment, settings.USER_BASE_URL];
    const model = baseUrl ? await compatibleModel(user.model, baseUrl, env) : hostedModel(user.model, env);
    const speech = await speakAsCustomer(user, instruction, lines, async (question: Question) => {
      if ((sumTokens(totalUsage(used)) ?? 0) >= tokensLeft) throw new OverBudget();
      const patience = { retries: RETRIES, timeoutMs: CALL_MS, signal };
      const reply = await ask(model, { ...question, maxOutputTokens: MAX_OUTPUT_TOKENS }, patience);
      used.push(readUsage(reply.usage));
      // A server with no reasoning parser leaves the model's thoughts, and so the instruction, in the text.
      return reply.text.replace(/^.*<\/think>|<think>.*$/gs, "").trim();
    });
    if (!speech) return { ending: "user_failed", detail: `The simulated user, ${user.model}, kept giving no message.` };
    const reasoning = speech.reasoning && sendable(speech.reasoning);
    return {
      said: { content: sendable(speech.content), reasoning, usage: totalUsage(used), elapsed_ms: Date.now() - beganMs },
    };
  } catch (error) {
    if (error instanceof OverBudget)
      return { ending: "budget_exhausted", detail: "The simulated user spent the run's cap of tokens." };
    const known = error instanceof ModelError || error instanceof ModelSetupError;
    if (!known && !signal.aborted) logError("user_turn_failed", error, {});
    return {
      ending: "user_failed",
      detail: `The simulated user, ${user.model}, could not be asked. ${known ? error.message : ""}`.trim(),
    };
  }
}
