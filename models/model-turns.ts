import type { Turn } from "../core/episode/lab-turn.ts";
import type { JsonObject } from "../core/protocol/json.ts";
import type { Usage } from "../core/protocol/report.ts";
import { sendable } from "../core/protocol/sendable.ts";
import type { RecordedAction } from "../core/protocol/trace.ts";
import { readUsage, sumTokens, totalUsage } from "../core/protocol/usage.ts";
import type { JudgeBrief, ModelUser, UserBrief } from "../core/protocol/user.ts";
import { logError } from "../log/log.ts";
import { ask, type Question, type Reply } from "./ask.ts";
import type { Environment } from "./catalog.ts";
import { speakAsCustomer } from "./customer.ts";
import { ModelError } from "./error.ts";
import { judge } from "./judge.ts";
import { linesOf } from "./lines.ts";
import type { OfferSettings } from "./offer.ts";
import { compatibleModel, hostedModel, ModelSetupError } from "./providers.ts";

const RETRIES = 3;
const CALL_TIMEOUT_MS = 2 * 60_000;
const MAX_OUTPUT_TOKENS = 2048;
/** This is a high estimate, so that only a transcript that is clearly over the token budget is held back. */
const CHARS_PER_TOKEN = 5;

interface TurnContext {
  actions: RecordedAction[];
  tokensLeft: number;
  signal: AbortSignal;
}

interface Role {
  /** Names the role at the start of an error message, such as "The judge". */
  title: string;
  model: string;
  baseUrl: string | undefined;
  failure: "user_failed" | "judge_missing";
}

class OverBudget extends Error {}

/** Asks one of the operator's models for the customer's next message, or calls. It sees none of the agent's calls. */
export function userTurn(env: OfferSettings, user: ModelUser, brief: UserBrief, context: TurnContext): Promise<Turn> {
  const role = {
    title: "The simulated user",
    model: user.model,
    baseUrl: env.USER_BASE_URL,
    failure: "user_failed",
  } as const;
  return takeModelTurn(env, role, context, async (askModel) => {
    const speech = await speakAsCustomer(user, brief, linesOf(context.actions), askModel);
    if (!speech) return "kept giving no message";
    const reasoning = speech.reasoning && sendable(speech.reasoning);
    if ("content" in speech) return [{ action: "respond", content: sendable(speech.content), reasoning }];
    return speech.calls.map((call, index) => ({
      action: "call_tool",
      name: sendable(call.name),
      arguments: sendable(call.arguments),
      ...(index === 0 ? { reasoning } : { same_message: true }),
    }));
  });
}

export function judgeTurn(env: OfferSettings, model: string, brief: JudgeBrief, context: TurnContext): Promise<Turn> {
  const role = { title: "The judge", model, baseUrl: env.JUDGE_BASE_URL, failure: "judge_missing" } as const;
  return takeModelTurn(env, role, context, async (askModel) => {
    const verdicts = await judge(brief, linesOf(context.actions), (question) => {
      if (JSON.stringify(question).length > CHARS_PER_TOKEN * context.tokensLeft) throw new OverBudget();
      return askModel(question);
    });
    if (!verdicts) return "gave no verdict on each assertion";
    return [
      {
        action: "verdict",
        model,
        verdicts: verdicts.map((verdict) => ({ ...verdict, reasoning: sendable(verdict.reasoning) })),
      },
    ];
  });
}

/**
 * Takes one turn with a lab's model, within the run's token budget. `play` returns the turn's action requests, or a
 * phrase that says how the model failed. The first request carries the usage of the whole turn.
 */
async function takeModelTurn(
  settings: OfferSettings,
  { title, model: id, baseUrl, failure }: Role,
  { tokensLeft, signal }: TurnContext,
  play: (askModel: (question: Question) => Promise<Pick<Reply, "text" | "calls">>) => Promise<JsonObject[] | string>,
): Promise<Turn> {
  const beganMs = Date.now();
  const used: Usage[] = [];
  try {
    const env = settings as Environment;
    const model = baseUrl ? await compatibleModel(id, baseUrl, env) : hostedModel(id, env);
    const played = await play(async (question) => {
      if ((sumTokens(totalUsage(used)) ?? 0) >= tokensLeft) throw new OverBudget();
      const reply = await ask(
        model,
        { maxOutputTokens: MAX_OUTPUT_TOKENS, ...question },
        { retries: RETRIES, timeoutMs: CALL_TIMEOUT_MS, signal },
      );
      used.push(readUsage(reply.usage));
      // A server with no reasoning parser leaves <think> blocks in the text, and they can reveal the hidden
      // instruction.
      return { text: reply.text.replace(/^.*<\/think>|<think>.*$/gs, "").trim(), calls: reply.calls };
    });
    if (typeof played === "string") return { ending: failure, detail: `${title}, ${id}, ${played}.` };
    const [first, ...rest] = played;
    return { requests: [{ ...first, usage: totalUsage(used), elapsed_ms: Date.now() - beganMs }, ...rest] };
  } catch (error) {
    if (error instanceof OverBudget)
      return { ending: "budget_exhausted", detail: `${title} spent the run's cap of tokens.` };
    const known = error instanceof ModelError || error instanceof ModelSetupError;
    if (!known && !signal.aborted) logError("model_turn_failed", error, {});
    return { ending: failure, detail: `${title}, ${id}, could not be asked. ${known ? error.message : ""}`.trim() };
  }
}
