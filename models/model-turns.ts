import { outOfTokens, type Turn } from "../core/episode/lab-turn.ts";
import type { JsonObject } from "../core/protocol/json.ts";
import type { AbortReason } from "../core/protocol/outcome.ts";
import type { Rule } from "../core/protocol/rules.ts";
import { sendable } from "../core/protocol/sendable.ts";
import type { RecordedAction } from "../core/protocol/trace.ts";
import { readUsage, sumTokens, totalUsage } from "../core/protocol/usage.ts";
import type { JudgeBrief, ModelUser, UserBrief } from "../core/protocol/user.ts";
import { logError } from "../log/log.ts";
import { ask } from "./ask.ts";
import type { Environment } from "./catalog.ts";
import { compatibleModel } from "./compatible.ts";
import { ModelSetupError } from "./connection.ts";
import { speakAsCustomer } from "./customer.ts";
import { ModelError } from "./error.ts";
import { judge } from "./judge.ts";
import { linesOf } from "./lines.ts";
import { type OfferSettings, readCount, tokenLimits } from "./offer.ts";
import { hostedModel } from "./providers.ts";
import type { Question, Reply } from "./question.ts";
import { judgeRules } from "./rule-judge.ts";
import { OWN_SERVER_OUTPUT_TOKENS, repeatableTemperature } from "./sampling.ts";

const RETRIES = 3;
/** A generous guess, by which a transcript that is plainly too long is never sent. */
const CHARS_PER_TOKEN = 5;

interface TurnRequest {
  actions: RecordedAction[];
  /** The tokens that this turn may spend. */
  tokensLeft(): Promise<number>;
  signal: AbortSignal;
}

interface Role {
  /** Its name, as a sentence starts with it. */
  title: string;
  model: string;
  baseUrl: string | undefined;
  /** Whether it is asked at temperature 0, where the model takes that well. */
  isRepeatable: boolean;
  /** The operator's setting that caps one reply. */
  outputSetting: "USER_MAX_OUTPUT_TOKENS" | "JUDGE_MAX_OUTPUT_TOKENS";
  endings: Record<"failed" | "cutOff", AbortReason>;
}

type Ask = (question: Question) => Promise<Pick<Reply, "text" | "calls">>;

class OverBudget extends Error {}
class CutOff extends Error {}

/** Asks one of the operator's models for the customer's next message, or calls. It sees none of the agent's calls. */
export function userTurn(env: OfferSettings, user: ModelUser, brief: UserBrief, turn: TurnRequest): Promise<Turn> {
  const role: Role = {
    title: "The simulated user",
    model: user.model,
    baseUrl: env.USER_BASE_URL,
    isRepeatable: brief.isRepeatable,
    outputSetting: "USER_MAX_OUTPUT_TOKENS",
    endings: { failed: "user_failed", cutOff: "user_output_limit" },
  };
  return consult(env, role, turn, async (askModel) => {
    const speech = await speakAsCustomer(user, brief, linesOf(turn.actions), askModel);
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

function judgeRole(env: OfferSettings, model: string): Role {
  return {
    title: "The judge",
    model,
    baseUrl: env.JUDGE_BASE_URL,
    isRepeatable: true,
    outputSetting: "JUDGE_MAX_OUTPUT_TOKENS",
    endings: { failed: "judge_missing", cutOff: "judge_output_limit" },
  };
}

function withinBudget(askModel: Ask, tokensLeft: number): Ask {
  return (question) => {
    if (JSON.stringify(question).length > CHARS_PER_TOKEN * tokensLeft) throw new OverBudget();
    return askModel(question);
  };
}

/** Asks the judge about a team's rules. The one request that results holds the verdicts, and is never played. */
export function rulesTurn(env: OfferSettings, model: string, rules: Rule[], turn: TurnRequest): Promise<Turn> {
  return consult(env, judgeRole(env, model), turn, async (askModel, tokensLeft) => [
    { verdicts: await judgeRules(rules, turn.actions, withinBudget(askModel, tokensLeft)) },
  ]);
}

export function judgeTurn(env: OfferSettings, model: string, brief: JudgeBrief, turn: TurnRequest): Promise<Turn> {
  return consult(env, judgeRole(env, model), turn, async (askModel, tokensLeft) => {
    const verdicts = await judge(brief, linesOf(turn.actions, brief.besideCall), withinBudget(askModel, tokensLeft));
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

/** `play` gives the requests of one message, or says how the model failed. The first request carries what it all cost. */
async function consult(
  settings: OfferSettings,
  { title, model: id, baseUrl, isRepeatable, outputSetting, endings }: Role,
  { actions, tokensLeft, signal }: TurnRequest,
  play: (askModel: Ask, tokensLeft: number) => Promise<JsonObject[] | string>,
): Promise<Turn> {
  const beganMs = Date.now();
  const replies: Reply[] = [];
  const usage = () => totalUsage(replies.map((reply) => readUsage(reply.usage)));
  try {
    const env = settings as Environment;
    const model = baseUrl ? await compatibleModel(id, baseUrl, env) : hostedModel(id, env);
    const sampling = {
      temperature: isRepeatable ? repeatableTemperature(model.name) : undefined,
      maxOutputTokens: readCount(settings[outputSetting]) ?? (baseUrl ? OWN_SERVER_OUTPUT_TOKENS : undefined),
    };
    const allowed = await tokensLeft();
    const played = await play(async (question) => {
      if ((sumTokens(usage()) ?? 0) >= allowed) throw new OverBudget();
      const reply = await ask(model, { ...sampling, ...question }, { retries: RETRIES, signal });
      replies.push(reply);
      // Half a sentence would be delivered, and the agent scored on its answer to it.
      if (reply.cutOff)
        throw new CutOff(`${reply.sent.maxOutputTokens ?? reply.usage?.output_tokens ?? "its limit of"} tokens`);
      return { text: reply.text.trim(), calls: reply.calls };
    }, allowed);
    if (typeof played === "string") return { ending: endings.failed, detail: `${title}, ${id}, ${played}.` };
    const [first, ...rest] = played;
    const temperature = replies.at(-1)?.sent.temperature;
    return { requests: [{ ...first, temperature, usage: usage(), elapsed_ms: Date.now() - beganMs }, ...rest] };
  } catch (error) {
    if (error instanceof OverBudget) {
      const cap = tokenLimits(settings).isCapped
        ? "the run's cap of tokens, USER_TOKENS_PER_RUN"
        : "the account's tokens, USER_TOKENS_PER_MONTH";
      const detail = `${title} spent ${cap}.`;
      // A run that awaits its judge has met every other check.
      return endings.failed === "user_failed" ? outOfTokens(actions, detail) : { ending: "budget_exhausted", detail };
    }
    if (error instanceof CutOff) {
      return {
        ending: endings.cutOff,
        detail: `${title}, ${id}, was cut off at ${error.message}. Raise the lab's ${outputSetting}.`,
      };
    }
    const known = error instanceof ModelError || error instanceof ModelSetupError;
    if (!known && !signal.aborted) logError("model_turn_failed", error, {});
    return {
      ending: endings.failed,
      detail: `${title}, ${id}, could not be asked. ${known ? error.message : ""}`.trim(),
    };
  }
}
