import { dirname } from "node:path";
import { z } from "zod";
import { sha256Hex } from "../../../core/protocol/digest.ts";
import { sendable } from "../../../core/protocol/sendable.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { findDomain } from "../../../scenarios/tau/builds.ts";
import { MAX_ERRORS, SECOND_EDITION } from "../../../scenarios/tau/editions/second.ts";
import { dumps } from "../../../scenarios/tau/python/json.ts";
import type { Dict, Value } from "../../../scenarios/tau/python/values.ts";
import { endsConversation } from "../../../scenarios/tau/signals.ts";
import type { Action } from "../../../sdk/wire.ts";
import { Folder } from "../datasets/folder.ts";
import { ExactArguments, parsed, readPythonJson, withExactArguments } from "../datasets/tasks.ts";
import { readTau2Tasks } from "../datasets/tau2-tasks.ts";
import type { RecordedMove } from "./moves.ts";
import { refuseFile } from "./refuse-file.ts";
import type { ParsedRun, Results } from "./results.ts";

const Party = z.object({ implementation: z.string().nullish(), llm: z.string().nullish() }).nullish();

const Info = z.object({
  max_steps: z.int().min(1).nullish(),
  max_errors: z.int().min(1).nullish(),
  agent_info: Party,
  user_info: Party,
  environment_info: z.object({ domain_name: z.string() }),
});

const Message = z.object({
  role: z.string(),
  content: z.string().nullish(),
  tool_calls: z.array(z.object({ name: z.string(), arguments: ExactArguments.default("{}") })).nullish(),
  cost: z.number().nullish(),
  usage: z.object({ prompt_tokens: z.int().nullish(), completion_tokens: z.int().nullish() }).nullish(),
});
type Message = z.infer<typeof Message>;

const Simulation = z.object({
  task_id: z.union([z.string().min(1), z.int().transform(String)]),
  trial: z.int().nullish(),
  termination_reason: z.string(),
  mode: z.string().nullish(),
  ticks: z.array(z.unknown()).nullish(),
  messages: z.array(Message).nullish(),
  reward_info: z
    .object({
      reward: z.number(),
      nl_assertions: z
        .array(z.object({ nl_assertion: z.string(), met: z.boolean(), justification: z.string().nullish() }))
        .nullish(),
    })
    .nullish(),
});
type Simulation = z.infer<typeof Simulation>;

/** Reads a τ²-bench results file, whose simulations are either inline or in a simulations/ folder beside it. */
export async function readSecondEdition(file: string, content: Dict): Promise<Results<ParsedRun>> {
  const info = parsed(Info, withExactArguments(content.get("info") ?? null), `${file}, info`);
  const domain = info.environment_info.domain_name;
  const scenario_id = domain.replace(/-workflow$/, "");
  if (!findDomain(scenario_id)) {
    refuseFile(
      file,
      `it is from the ${clipped(domain, 60)} domain, which is out of scope. The lab has retail, airline and telecom`,
    );
  }

  const listed = content.get("simulations");
  const raw = Array.isArray(listed) && listed.length > 0 ? listed : await readSimulationsFolder(file, content);
  const simulations = raw.map((simulation, index) =>
    parsed(Simulation, withExactArguments(simulation), `${file}, simulation ${index}`),
  );
  if (simulations.some(({ mode, ticks }) => (mode ?? "half_duplex") !== "half_duplex" || ticks?.length)) {
    refuseFile(file, "it holds voice runs, which are out of scope. Only text runs can be imported");
  }
  if (/solo|dummy/.test(`${info.agent_info?.implementation} ${info.user_info?.implementation}`)) {
    refuseFile(file, "it was run in solo mode, with no user, which is out of scope");
  }

  const played = new Set(simulations.map(({ task_id }) => task_id));
  const limit = info.max_errors && info.max_errors !== MAX_ERRORS && { max_errors: info.max_errors };
  const embedded = content.get("tasks");
  const needed = Array.isArray(embedded)
    ? embedded.filter((task) => !(task instanceof Map) || played.has(String(task.get("id"))))
    : embedded;
  const tasks =
    Array.isArray(needed) && needed.length === 0
      ? []
      : readTau2Tasks(needed, `${file}, tasks`).map((task) => ({ ...task, ...limit }));
  const stray = [...played].find((id) => !tasks.some((task) => task.id === id));
  if (stray !== undefined)
    refuseFile(file, `a simulation is of the task ${clipped(stray, 120)}, which its tasks do not include`);
  return {
    edition: "tau2-bench",
    scenario_id,
    tasks,
    runs: simulations.map(runOf),
    model: info.agent_info?.llm ?? undefined,
    max_actions: info.max_steps ?? SECOND_EDITION.maxActions,
    sha256: sha256Hex(dumps([content.get("info") ?? null, content.get("tasks") ?? null, raw], true)),
  };
}

async function readSimulationsFolder(file: string, content: Dict): Promise<Value[]> {
  const index = parsed(
    z.array(z.object({ id: z.string() })).nullish(),
    withExactArguments(content.get("simulation_index") ?? null),
    `${file}, simulation_index`,
  );
  const folder = await (await Folder.open(dirname(file))).inner("simulations");
  const names = folder?.names.filter((name) => name.endsWith(".json") && !name.startsWith(".")) ?? [];
  const wanted = index?.map(({ id }) => `${id.toLowerCase()}.json`) ?? names;
  const unlisted = names.find((name) => !wanted.includes(name));
  if (unlisted) refuseFile(file, `simulations/${clipped(unlisted, 80)} is not in its simulation_index`);

  const simulations: Value[] = [];
  for (const name of wanted) {
    const path =
      folder?.find(name) ??
      refuseFile(file, `its simulation_index lists simulations/${clipped(name, 80)}, which is not there`);
    simulations.push(await readPythonJson(path));
  }
  return simulations;
}

function runOf({ task_id, trial, termination_reason, messages, reward_info }: Simulation): ParsedRun {
  const isOutage = termination_reason === "infrastructure_error";
  const moves = isOutage ? [] : movesOf(messages ?? []);
  // Upstream lets a limit or an error on the last step override the user's stop, so that stop is not replayed. The step
  // and error limits need no such help, since the replay enforces them itself.
  const isOverridden = !["user_stop", "max_steps", "too_many_errors"].includes(termination_reason);
  const final = moves.at(-1)?.action;
  if (isOverridden && final?.actor === "user" && endsConversation(final.content ?? "")) moves.pop();

  const recorded_verdicts = reward_info?.nl_assertions?.map(({ nl_assertion, met, justification }) => ({
    assertion: sendable(nl_assertion),
    met,
    reasoning: sendable(justification ?? ""),
  }));
  // The file's verdicts are shown beside the checks, and never scored.
  const last = moves.at(-1)?.action;
  if (last?.actor === "user" && recorded_verdicts?.length) Object.assign(last, { recorded_verdicts });
  return {
    task_id,
    trial,
    moves,
    recorded_reward: reward_info?.reward ?? null,
    cutOff: {
      reason: isOutage ? "infrastructure" : "aborted_upstream",
      detail: `It is recorded as ${clipped(termination_reason, 60)}.`,
    },
  };
}

/** A message's calls pair with the results after it by position, since ids repeat in real files. */
function movesOf(messages: Message[]): RecordedMove[] {
  return messages.flatMap((message, source_index): RecordedMove[] => {
    const { role, content, tool_calls } = message;
    // Tool results are not actions, and neither is the agent's fixed opening greeting.
    if (
      (role !== "assistant" && role !== "user") ||
      (role === "assistant" && source_index === 0 && !tool_calls?.length)
    )
      return [];
    const marks = { ...(role === "user" && { actor: "user" as const }), source_index };
    const usage = usageOf(message);
    if (!tool_calls?.length)
      return [{ action: { action: "respond", content: sendable(content ?? ""), ...marks, usage } }];
    return tool_calls.map((call, position) => {
      const result = messages[source_index + 1 + position];
      const own =
        position > 0 ? { same_message: true as const } : { usage, ...(content && { content: sendable(content) }) };
      return {
        action: {
          action: "call_tool",
          name: sendable(call.name),
          arguments: sendable(call.arguments),
          ...marks,
          ...own,
        },
        recorded: result?.role === "tool" ? (result.content ?? "") : undefined,
      };
    });
  });
}

function usageOf({ usage, cost }: Message): Action["usage"] {
  if (!usage) return undefined;
  const cost_microusd = cost ? Math.round(cost * 1e6) : undefined;
  return {
    input_tokens: usage.prompt_tokens ?? undefined,
    output_tokens: usage.completion_tokens ?? undefined,
    cost_microusd,
  };
}
