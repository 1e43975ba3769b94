import { basename } from "node:path";
import { z } from "zod";
import { isContextOverflow } from "../../../core/protocol/context-overflow.ts";
import { rawMembers } from "../../../core/protocol/json-members.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import { FIRST_EDITION } from "../../../scenarios/tau/editions/first.ts";
import type { Task } from "../../../scenarios/tau/wire.ts";
import type { Action } from "../../../sdk/wire.ts";
import { parsed, taskFrom, UpstreamTask } from "../datasets/tasks.ts";
import { Amount, addTotalCost, Content, checksOf, parsedRun, type RecordedMove, Reward, withRoles } from "./moves.ts";
import type { Reader } from "./reader.ts";
import type { ParsedRun, Results } from "./results.ts";
import { TaskCopies } from "./task-copies.ts";

const API_OUTPUT = "API output: ";
/** Some harnesses put a count of tokens in `user_cost`. No customer costs this many dollars. */
const IMPLAUSIBLE_USER_COST = 10;
/** τ-bench's files hold no model's name, but it names each file after the strategy and both models. */
const UPSTREAM_NAME =
  /^(tool-calling|act|react|few-shot)-(.{1,100})-\d\.\d{1,4}_range_[\d-]{1,12}_user-(.{1,100})-[a-z]{1,12}_\d{1,14}\./;

const Id = z.union([z.int(), z.string().min(1)]);

const Message = z.object({
  role: z.string(),
  content: Content,
  tool_calls: z
    .array(z.object({ function: z.object({ name: z.string(), arguments: z.string().nullish() }) }))
    .nullish(),
});
type Message = z.infer<typeof Message>;

const RewardInfo = z.object({ actions: UpstreamTask.shape.actions.optional() }).nullish().catch({});

const Result = z.object({
  task_id: Id,
  trial: Id.nullish(),
  reward: Reward,
  traj: z.array(Message),
  info: z
    .object({ task: UpstreamTask.nullish(), error: z.unknown().optional(), user_cost: Amount, reward_info: RewardInfo })
    .nullish(),
});

/** Reads τ-bench's results, which are one entry for each run. */
export class FirstEditionReader implements Reader {
  readonly #file: string;
  readonly #runs: ParsedRun[] = [];
  readonly #tasks = new TaskCopies();
  #mostActions = 1;
  #hitStepLimit = false;

  constructor(file: string) {
    this.#file = file;
  }

  add(entry: unknown): void {
    const place = `${this.#file}, result ${this.#runs.length}`;
    const { task_id: id, trial, reward, traj, info } = parsed(Result, entry, place);
    const task_id = String(id);
    if (info?.task) this.#tasks.add(taskFrom(task_id, info.task), place);
    const moves = movesOf(withRoles(traj, place));
    if (Number(info?.user_cost) < IMPLAUSIBLE_USER_COST) addTotalCost(moves, "user", info?.user_cost);
    this.#mostActions = Math.max(this.#mostActions, moves.filter(({ action }) => !action.actor).length);
    this.#hitStepLimit ||= traj.length > 0 && info?.reward_info === null;

    const detail = typeof info?.error === "string" ? info.error : "Its record stops before an ending.";
    const ending = { reason: isContextOverflow(detail) ? "agent_failed" : "aborted_upstream", detail } as const;
    // A run that has its own copy of its task was graded against that copy.
    const checked = info?.task ? undefined : info?.reward_info?.actions?.filter(({ name }) => name !== "respond");
    const checks = checked?.length
      ? checksOf(checked.map(({ name, kwargs }) => ({ name, arguments: kwargs })))
      : undefined;
    this.#runs.push(parsedRun({ task_id, trial, reward, moves, ending, checks }));
  }

  finish(): Results {
    const [, strategy, model, user_model] = UPSTREAM_NAME.exec(basename(this.#file)) ?? [];
    return {
      files: [this.#file],
      edition: "tau-bench",
      agent: model ? { model } : {},
      settings: strategy && user_model ? { strategy, user_model } : {},
      // The file does not record its step limit, but a run that reached it shows what it was.
      max_actions: this.#hitStepLimit ? this.#mostActions : Math.max(this.#mostActions, FIRST_EDITION.maxActions),
      runs: this.#runs,
      tasks: (ids): Task[] => this.#tasks.list(ids),
      secrets: [],
    };
  }
}

/** Extracts the actions from a conversation that any of τ-bench's agent strategies recorded. */
function movesOf(traj: Message[]): RecordedMove[] {
  const usesTextActions = !traj.some(({ tool_calls }) => tool_calls?.length) && traj.some(isTextAction);
  return traj.flatMap((message, index): RecordedMove[] => {
    const source_index = index;
    const { role, content, tool_calls } = message;
    const next = traj[index + 1];
    if (role === "user") {
      const isOutput = usesTextActions && content.startsWith(API_OUTPUT);
      return isOutput ? [] : [{ action: { action: "respond", actor: "user", content, source_index } }];
    }
    if (role !== "assistant") return [];
    if (usesTextActions) return [textMove(content, next?.content, source_index)];
    if (!tool_calls?.length) return [{ action: { action: "respond", content, source_index } }];

    // τ-bench runs only a message's first call. A harness that ran more has a result for each.
    const after = traj.slice(index + 1, index + 1 + tool_calls.length);
    const results = after.filter((_, position) => after.slice(0, position + 1).every((later) => later.role === "tool"));
    return tool_calls.slice(0, Math.max(1, results.length)).map(({ function: call }, position) => ({
      action: {
        ...callOrRespond(call.name, call.arguments ?? "{}"),
        ...(position > 0 ? { same_message: true } : content && { content }),
        source_index,
      },
      recorded: results[position]?.content,
    }));
  });
}

function isTextAction({ role, content }: Message): boolean {
  return role === "user"
    ? content.startsWith(API_OUTPUT)
    : role === "assistant" && /Action:\s*\{|^\s*\{\s*"name"/.test(content);
}

/**
 * Parses an `act` or `react` reply as τ-bench does: JSON after the last "Action:" is an action, and anything else is a
 * message to the user.
 */
function textMove(content: string, answer: string | undefined, source_index: number): RecordedMove {
  const marker = content.lastIndexOf("Action:");
  const text = content.slice(marker < 0 ? 0 : marker + "Action:".length).trim();
  const name = parseJsonObject(text)?.name;
  const action =
    typeof name === "string"
      ? callOrRespond(name, rawMembers(text).get("arguments") ?? "{}")
      : { action: "respond", content: text };
  const reasoning = content.slice(0, Math.max(marker, 0)).trim() || undefined;
  const recorded =
    action.action === "call_tool" && answer?.startsWith(API_OUTPUT) ? answer.slice(API_OUTPUT.length) : undefined;
  return { action: { ...action, reasoning, source_index }, recorded };
}

function callOrRespond(name: string, json: string): Action {
  const content = name === "respond" ? parseJsonObject(json)?.content : undefined;
  return typeof content === "string" ? { action: "respond", content } : { action: "call_tool", name, arguments: json };
}
