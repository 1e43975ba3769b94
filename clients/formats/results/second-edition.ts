import { z } from "zod";
import { isJsonObject } from "../../../core/protocol/json.ts";
import type { AbortRequest } from "../../../core/protocol/run.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { MAX_ERRORS, SECOND_EDITION } from "../../../scenarios/tau/editions/second.ts";
import type { Dict } from "../../../scenarios/tau/python/values.ts";
import { endsConversation, STOP } from "../../../scenarios/tau/signals.ts";
import type { Task } from "../../../scenarios/tau/wire.ts";
import { ExactArguments, parsed, withExactArguments } from "../datasets/tasks.ts";
import { readTau2Tasks } from "../datasets/tau2-tasks.ts";
import {
  Amount,
  addTotalCost,
  Content,
  checksOf,
  parsedRun,
  type RecordedMove,
  Reward,
  usageOf,
  withRoles,
} from "./moves.ts";
import type { Reader } from "./reader.ts";
import { refuseFile } from "./refuse-file.ts";
import type { ParsedRun, Results } from "./results.ts";

const SECRET_NAME = /key|token|secret|password|authorization|credential/i;

const Party = z
  .object({ implementation: z.string().nullish(), llm: z.string().nullish(), llm_args: z.unknown().optional() })
  .nullish();

const Info = z.object({
  max_steps: z.int().min(1).nullish(),
  max_errors: z.int().min(1).nullish(),
  agent_info: Party,
  user_info: Party,
  environment_info: z.object({ domain_name: z.string() }).nullish(),
});

const Message = z.object({
  role: z.string(),
  content: Content,
  tool_calls: z.array(z.object({ name: z.string(), arguments: z.string().nullish() })).nullish(),
  cost: Amount,
  usage: z.object({ prompt_tokens: Amount, completion_tokens: Amount }).nullish(),
});
type Message = z.infer<typeof Message>;

const ActionCheck = z.object({ action: z.object({ name: z.string(), arguments: ExactArguments.default("{}") }) });

export const Simulation = z.object({
  task_id: z.union([z.string().min(1), z.int().transform(String)]),
  trial: z.union([z.int(), z.string()]).nullish(),
  termination_reason: z.string(),
  duration: Amount,
  agent_cost: Amount,
  user_cost: Amount,
  mode: z.string().nullish(),
  ticks: z.array(z.unknown()).nullish(),
  messages: z.array(Message).nullish(),
  reward_info: z
    .object({
      reward: Reward,
      action_checks: z.array(ActionCheck).nullish().catch(null),
      nl_assertions: z
        .array(z.object({ nl_assertion: z.string(), met: z.boolean(), justification: z.string().nullish() }))
        .nullish(),
    })
    .nullish(),
});
export type Simulation = z.infer<typeof Simulation>;

/** Reads τ²-bench's results: simulations, usually under a header that has the settings and the tasks. */
export class SecondEditionReader implements Reader {
  readonly #file: string;
  readonly #runs: ParsedRun[] = [];

  constructor(file: string) {
    this.#file = file;
  }

  add(entry: unknown): void {
    const place = `${this.#file}, simulation ${this.#runs.length}`;
    const simulation = parsed(Simulation, entry, place);
    if ((simulation.mode ?? "half_duplex") !== "half_duplex" || simulation.ticks?.length)
      refuseFile(this.#file, "it holds voice runs, which are out of scope. Only text runs can be imported");
    this.#runs.push(runOf(simulation, place));
  }

  finish(header: Dict | undefined): Results {
    const file = this.#file;
    const info = parsed(Info, withExactArguments(header?.get("info") ?? new Map()), `${file}, info`);
    const { agent_info: agent, user_info: user, max_errors } = info;
    if (/solo|dummy/.test(`${agent?.implementation} ${user?.implementation}`))
      refuseFile(file, "it was run in solo mode, with no user, which is out of scope");

    const embedded = header?.get("tasks") ?? [];
    const limit = max_errors && max_errors !== MAX_ERRORS && { max_errors };
    // Only the tasks that are asked for are checked, since a file may carry thousands that it never played.
    const tasks = (ids?: Set<string>): Task[] => {
      const needed = Array.isArray(embedded)
        ? embedded.filter((task) => !ids || !(task instanceof Map) || ids.has(String(task.get("id"))))
        : embedded;
      if (Array.isArray(needed) && needed.length === 0) return [];
      return readTau2Tasks(needed, `${file}, tasks`).map((task) => ({ ...task, ...limit }));
    };
    return {
      files: [file],
      edition: "tau2-bench",
      domain: info.environment_info?.domain_name,
      agent: agent?.llm ? { model: agent.llm } : {},
      settings: user?.llm ? { user_model: user.llm } : {},
      max_actions: info.max_steps ?? SECOND_EDITION.maxActions,
      runs: this.#runs,
      tasks,
      secrets: [agent?.llm_args, user?.llm_args].flatMap((settings) => secretsIn(settings, false)),
    };
  }
}

function secretsIn(value: unknown, isSecret: boolean): string[] {
  if (typeof value === "string") return isSecret ? [value, value.replace(/^\w+ /, "")] : [];
  if (!isJsonObject(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) => secretsIn(inner, isSecret || SECRET_NAME.test(name)));
}

function runOf(simulation: Simulation, place: string): ParsedRun {
  const { task_id, trial, termination_reason: reason, reward_info } = simulation;
  const messages = withRoles(simulation.messages ?? [], place);
  const moves = reason === "infrastructure_error" ? [] : movesOf(messages);
  addTotalCost(moves, undefined, simulation.agent_cost);
  addTotalCost(moves, "user", simulation.user_cost);

  // Upstream lets a limit or an error on the last step override the user's stop, so that stop is not replayed. The step
  // and error limits need no such help, since the replay enforces them itself.
  const final = moves.at(-1)?.action;
  const endsInStop = final?.actor === "user" && endsConversation(final.content ?? "");
  if (endsInStop && !["user_stop", "agent_stop", "max_steps", "too_many_errors"].includes(reason)) moves.pop();
  // Upstream grades the agent's stop as it does the user's. Here only the user can ask for a grade.
  const needsStop = reason === "agent_stop" && !endsInStop;
  const addedStop = { action: "respond", actor: "user", content: STOP, added_by_import: true } as const;
  if (needsStop) moves.push({ action: { ...addedStop } });

  // The file's verdicts are shown beside the checks, and never scored.
  const recorded_verdicts = reward_info?.nl_assertions?.map(({ nl_assertion, met, justification }) => ({
    assertion: nl_assertion,
    met,
    reasoning: justification ?? "",
  }));
  const last = moves.at(-1)?.action;
  if (last?.actor === "user" && recorded_verdicts?.length) Object.assign(last, { recorded_verdicts });
  const checked = reward_info?.action_checks?.map(({ action }) => action);
  return parsedRun({
    task_id,
    trial,
    moves,
    reward: reward_info?.reward,
    seconds: simulation.duration,
    ending: endingOf(reason, messages.at(-1)),
    checks: checked?.length ? checksOf(checked) : undefined,
    repairs: needsStop ? ["agent_stop"] : [],
  });
}

function endingOf(reason: string, last: Message | undefined): AbortRequest {
  const recorded = `It is recorded as ${clipped(reason, 60)}.`;
  if (reason === "infrastructure_error") return { reason: "infrastructure", detail: recorded };
  if (reason !== "agent_error" && reason !== "context_window_exceeded")
    return { reason: "aborted_upstream", detail: recorded };
  const isEmpty = last?.role === "assistant" && last.content.trim() === "" && !last.tool_calls?.length;
  return { reason: "agent_failed", detail: isEmpty ? `It sent an empty message. ${recorded}` : recorded };
}

/** A message's calls pair with the results after it by position, since ids repeat in real files. */
function movesOf(messages: Message[]): RecordedMove[] {
  return messages.flatMap((message, source_index): RecordedMove[] => {
    const { role, content, tool_calls } = message;
    const isGreeting = role === "assistant" && source_index === 0 && !tool_calls?.length;
    if ((role !== "assistant" && role !== "user") || isGreeting) return [];
    const marks = { ...(role === "user" && { actor: "user" as const }), source_index };
    const usage = usageOf(message);
    if (!tool_calls?.length) return [{ action: { action: "respond", content, ...marks, usage } }];
    return tool_calls.map((call, position) => {
      const result = messages[source_index + 1 + position];
      const own = position > 0 ? { same_message: true as const } : { usage, ...(content && { content }) };
      return {
        action: { action: "call_tool", name: call.name, arguments: call.arguments ?? "{}", ...marks, ...own },
        recorded: result?.role === "tool" ? result.content : undefined,
      };
    });
  });
}
