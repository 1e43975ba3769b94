import { z } from "zod";
import { readsAsRefusal } from "../../../../core/episode/recorded-output.ts";
import { isJsonObject } from "../../../../core/protocol/json.ts";
import { parseJsonObject } from "../../../../core/protocol/parse-json.ts";
import type { LogContext } from "../../../../scenarios/logs/wire.ts";
import type { Action } from "../../../../sdk/wire.ts";
import { FileError } from "../../file-error.ts";
import { Amount, type RecordedMove, usageOf, withRoles } from "../moves.ts";

const Id = z.union([z.string(), z.number().transform(String)]).nullish();
const Invocation = z.object({ name: z.string().min(1), arguments: z.unknown().optional() });

/** OpenAI puts a call's name and arguments under `function`, and τ²-bench puts them on the call itself. */
const Call = z.preprocess(
  (call) => (isJsonObject(call) && isJsonObject(call.function) ? { ...call.function, id: call.id } : call),
  Invocation.extend({ id: Id }),
);

/** A message as OpenAI's chat API or τ²-bench writes it. */
export const LoggedMessage = z.looseObject({
  role: z.string(),
  content: z.unknown().optional(),
  name: z.string().nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(Call).nullish(),
  function_call: Invocation.nullish(),
  tool_call_id: Id,
  cost: Amount,
  usage: z.object({ prompt_tokens: Amount, completion_tokens: Amount }).nullish().catch(null),
});
export type LoggedMessage = z.infer<typeof LoggedMessage>;

const REASONING_FIELDS = ["reasoning", "reasoning_content", "thinking"];
const READ_FIELDS = new Set([...Object.keys(LoggedMessage.shape), ...REASONING_FIELDS, "error", "is_error", "status"]);

export interface LoggedMove extends RecordedMove {
  action: Action & { context?: LogContext };
  hasFailed?: boolean;
}

export interface Dialogue {
  /** The system messages that come before any other. */
  opening: LogContext;
  moves: LoggedMove[];
  /** Names what the messages have that is not kept. */
  unread: string[];
}

/** Turns messages into actions. `place` says where they are, for errors. */
export function readDialogue(given: LoggedMessage[], place: string): Dialogue {
  const [opening, moves, unread]: [LogContext, LoggedMove[], Set<string>] = [[], [], new Set()];
  let context: LogContext = [];
  let waiting: { id: string | null | undefined; move: LoggedMove }[] = [];
  let latest: typeof waiting = [];

  for (const [source_index, message] of withRoles(given, place).entries()) {
    const { role } = message;
    const { content, reasoning } = textsOf(message, role === "tool", unread, `${place}: message ${source_index}`);
    for (const field of Object.keys(message))
      if (!READ_FIELDS.has(field) && !isBlank(message[field])) unread.add(`the messages' "${field}"`);

    if (role === "system" || role === "tool") {
      const call = role === "tool" ? callAnswered(message, waiting, latest) : undefined;
      if (call) Object.assign(call.move, { recorded: content, hasFailed: isFailure(message, content) });
      else
        (role === "system" && opening.length === source_index ? opening : context).push({
          role,
          content,
          source_index,
        });
      waiting = waiting.filter((one) => one !== call);
      continue;
    }

    const marks = { ...(role === "user" && { actor: "user" as const }), source_index };
    const once = { usage: usageOf(message), ...(reasoning && { reasoning }), ...(context.length > 0 && { context }) };
    context = [];
    const calls = [
      ...(message.tool_calls ?? []),
      ...(message.function_call ? [{ ...message.function_call, id: null }] : []),
    ];
    if (calls.length === 0) moves.push({ action: { action: "respond", content, ...marks, ...once } });
    latest = calls.map(({ id, name, arguments: written }, position) => {
      const own = position > 0 ? { same_message: true as const } : { ...once, ...(content && { content }) };
      return {
        id,
        move: { action: { action: "call_tool", name, arguments: asText(written ?? {}), ...marks, ...own } },
      };
    });
    moves.push(...latest.map(({ move }) => move));
    waiting.push(...latest);
  }
  const last = moves.at(-1)?.action;
  if (last && context.length > 0) last.context = [...(last.context ?? []), ...context];
  return { opening, moves, unread: [...unread] };
}

/** Ids repeat in real files, so the latest message's calls are tried first. Where ids are lacking, order decides. */
function callAnswered<Waiting extends { id: unknown; move: LoggedMove }>(
  { tool_call_id, id, name }: LoggedMessage,
  waiting: Waiting[],
  latest: Waiting[],
): Waiting | undefined {
  const open = latest.filter((call) => waiting.includes(call));
  const wanted = tool_call_id || id;
  const byId = wanted ? [...open, ...waiting.toReversed()].find((call) => call.id === wanted) : undefined;
  const unclaimed = tool_call_id ? open.filter((call) => !call.id) : open;
  return byId ?? unclaimed.find(({ move }) => move.action.name === name) ?? unclaimed[0];
}

/** The chat API has no mark for a failed call. Unless the file has one of its own, the output's form decides. */
function isFailure({ error, is_error, status }: LoggedMessage, output: string): boolean {
  const mark = is_error ?? error;
  if (typeof mark === "boolean") return mark;
  if (mark || status === "error") return true;
  const text = output.trimStart();
  const result = text.startsWith("{") ? parseJsonObject(text) : null;
  if (!result) return readsAsRefusal(text);
  return (Boolean(result.error) && !isBlank(result.error)) || result.status === "error" || result.success === false;
}

function textsOf(
  message: LoggedMessage,
  isResult: boolean,
  unread: Set<string>,
  place: string,
): { content: string; reasoning: string } {
  const thoughts = REASONING_FIELDS.flatMap((field) => (isBlank(message[field]) ? [] : asText(message[field])));
  const given = message.content ?? (typeof message.error === "string" ? message.error : "");
  const isText = (part: unknown) => isJsonObject(part) && typeof part.text === "string" && part.type === "text";
  // A tool may give any JSON, and a list of its own is not a list of parts.
  const isParts = Array.isArray(given) && (!isResult || given.some(isText));
  const texts = (isParts ? given : [asText(given)]).flatMap((part: unknown) => {
    if (!isJsonObject(part)) return asText(part);
    const type = String(part.type ?? "text");
    if (/^(?:tool_(?:use|result|call)|function_call)/.test(type.replace("-", "_")))
      throw new FileError(
        `Cannot read ${place} has a part of the type ${type.slice(0, 40)}. Write calls as OpenAI does, in tool_calls, and results as messages with the role tool.`,
      );
    const text = part.text ?? part.refusal ?? part.thinking ?? part.reasoning;
    if (/thinking|reasoning/.test(type)) {
      if (text) thoughts.push(asText(text));
      return [];
    }
    if (text !== undefined) return asText(text);
    unread.add(`parts of the type ${type.slice(0, 40)}`);
    return `[${type.slice(0, 40)}]`;
  });
  return {
    content: [...texts, message.refusal].filter(Boolean).join("\n"),
    reasoning: [...new Set(thoughts)].join("\n"),
  };
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function isBlank(value: unknown): boolean {
  return (
    value === null ||
    value === undefined ||
    value === "" ||
    (typeof value === "object" && Object.keys(value).length === 0)
  );
}
