import { z } from "zod";
import { readsAsRefusal } from "../../../core/episode/recorded-output.ts";
import { sha256Hex } from "../../../core/protocol/digest.ts";
import { isJsonObject } from "../../../core/protocol/json.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import type { AbortRequest } from "../../../core/protocol/run.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { dumps } from "../../../scenarios/tau/python/json.ts";
import type { Action } from "../../../sdk/wire.ts";
import { PythonError, readPythonTasks } from "../datasets/python-tasks.ts";
import { FileError } from "../file-error.ts";
import { type ParsedRun, packConversation, type Repair, recordedFigures } from "./results.ts";

// What the two editions' records have in common.

const ROLES = {
  user: ["user", "human", "customer"],
  assistant: ["assistant", "ai", "agent", "model", "gpt", "bot"],
  tool: ["tool", "function", "observation", "ipython"],
  system: ["system", "developer"],
} as const;
export type Role = keyof typeof ROLES;
const ROLE_BY_NAME = new Map<string, Role>(
  Object.entries(ROLES).flatMap(([role, names]) => names.map((name) => [name, role as Role])),
);

const USER_ID = /\b[a-z]{1,30}_[a-z]{1,30}_\d{3,5}\b/g;

/** A message's text, which providers write as a string or as a list of parts. */
export const Content = z
  .union([z.string(), z.array(z.object({ text: z.string().default("") }))])
  .nullish()
  .transform((content) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? "")));

/** A figure that is unknown if it is missing, NaN or negative. */
export const Amount = z.number().min(0).nullish().catch(null);
export const Reward = z.union([z.number(), z.boolean().transform(Number), z.nan().transform(() => null)]).nullish();

/** An action to replay, with the tool's output as the file has it. */
export interface RecordedMove {
  action: Action;
  recorded?: string;
}

export interface RunRecord extends Pick<ParsedRun, "task_id" | "trial" | "checks"> {
  reward: number | null | undefined;
  seconds?: number | null;
  moves: RecordedMove[];
  ending: AbortRequest;
  repairs?: Repair[];
}

/** Gives each message one of the four roles. `place` says where the messages are, for the refusal of any other. */
export function withRoles<Message extends { role: string }>(
  messages: Message[],
  place: string,
): (Message & { role: Role })[] {
  return messages.map((message, index) => {
    const role = ROLE_BY_NAME.get(message.role.trim().toLowerCase());
    if (role) return { ...message, role };
    throw new FileError(
      `Cannot read ${place}: message ${index} has the role ${JSON.stringify(clipped(message.role, 40))}, and the lab cannot tell whose that is. Rename it to user, assistant, tool or system.`,
    );
  });
}

function toMicroUsd(dollars: number | null | undefined): number | undefined {
  return dollars ? Math.round(dollars * 1e6) : undefined;
}

export function usageOf({
  usage,
  cost,
}: {
  usage?: { prompt_tokens?: number | null; completion_tokens?: number | null } | null;
  cost?: number | null;
}): Action["usage"] {
  if (!usage && !cost) return undefined;
  return {
    input_tokens: usage?.prompt_tokens ?? undefined,
    output_tokens: usage?.completion_tokens ?? undefined,
    cost_microusd: toMicroUsd(cost),
  };
}

/** Puts a player's whole cost on its last action, for a file that gives no usage for each message. */
export function addTotalCost(
  moves: RecordedMove[],
  actor: "user" | undefined,
  dollars: number | null | undefined,
): void {
  const own = moves.filter(({ action }) => action.actor === actor).map(({ action }) => action);
  const [last, cost_microusd] = [own.at(-1), toMicroUsd(dollars)];
  if (last && cost_microusd && !own.some(({ usage }) => usage)) last.usage = { cost_microusd };
}

/** A text that is equal for two lists of expected actions exactly when they are the same. */
export function checksOf(actions: { name: string; arguments: string }[]): string {
  return sha256Hex(
    JSON.stringify(actions.map(({ name, arguments: json }) => [name, sortedJson(parseJsonObject(json))])),
  );
}

function sortedJson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortedJson);
  if (!isJsonObject(value)) return value;
  return Object.keys(value)
    .sort()
    .map((key) => [key, sortedJson(value[key])]);
}

export function parsedRun({
  task_id,
  trial,
  checks,
  reward,
  seconds,
  moves,
  ending,
  repairs = [],
}: RunRecord): ParsedRun {
  const isRepaired = repairPythonArguments(moves);

  const actions = moves.map(({ action, recorded }) => ({
    request_json: JSON.stringify(action),
    recorded_output: recorded,
  }));
  // A part of a string keeps the whole alive, so what is kept is copied out of the file's text.
  return structuredClone({
    task_id,
    trial,
    checks,
    recorded_reward: reward ?? null,
    ...packConversation({ actions, ending, settings: recordedFigures(reward, seconds) }),
    tools: [...new Set(moves.flatMap(({ action }) => action.name ?? []))],
    customers: customersIn(moves),
    repairs: isRepaired ? [...repairs, "python_arguments"] : repairs,
  });
}

/**
 * Some harnesses run a call and then save its arguments with Python's `repr`. These are turned back into JSON, but only
 * if an output shows that such a call ran. Otherwise the model wrote them so, and that is evidence.
 */
export function repairPythonArguments(moves: RecordedMove[]): boolean {
  const literals = moves.flatMap((move) => {
    const text = move.action.arguments;
    const json = typeof text === "string" && !parseJsonObject(text) ? pythonDictAsJson(text) : undefined;
    return json ? [{ ...move, json }] : [];
  });
  if (!literals.some(({ recorded }) => recorded !== undefined && !readsAsRefusal(recorded))) return false;
  for (const { action, json } of literals)
    Object.assign(action, { arguments: json, recorded_arguments: action.arguments });
  return true;
}

function pythonDictAsJson(text: string): string | undefined {
  try {
    const [value, ...rest] = readPythonTasks(`arguments = [${text}]`);
    return value instanceof Map && rest.length === 0 ? dumps(value) : undefined;
  } catch (error) {
    if (error instanceof PythonError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The user ids that the customer gave, or that a tool gave back or took without complaint. */
function customersIn(moves: RecordedMove[]): string[] {
  const texts = moves.flatMap(({ action, recorded = "" }) => {
    if (action.actor === "user") return action.content ?? [];
    return /user/.test(action.name ?? "") && !readsAsRefusal(recorded)
      ? `${action.arguments} ${recorded.slice(0, 80)}`
      : [];
  });
  return [...new Set(texts.join(" ").match(USER_ID))];
}
