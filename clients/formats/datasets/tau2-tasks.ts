import { z } from "zod";
import { clipped } from "../../../core/protocol/wording.ts";
import type { Value } from "../../../scenarios/tau/python/values.ts";
import { type EnvironmentCall, REWARD_COMPONENTS, Script, type Task } from "../../../scenarios/tau/wire.ts";
import { FileError } from "../file-error.ts";
import { ExactArguments, parsed, withExactArguments } from "./tasks.ts";
import { HistoryMessage, readHistory } from "./tau2-history.ts";

const Side = z.enum(["assistant", "user"]);
const Text = z.string().nullish();
const Call = z.object({ env_type: Side, func_name: z.string(), arguments: ExactArguments.default("{}") });

/** A task as τ²-bench writes it, after `withExactArguments`. A script is our addition. */
const Tau2Task = z.object({
  id: z.union([z.string().min(1), z.int().transform(String)]),
  user_scenario: z.object({
    persona: Text,
    instructions: z.union([
      z.string(),
      z.object({ domain: Text, reason_for_call: Text, known_info: Text, unknown_info: Text, task_instructions: Text }),
    ]),
  }),
  initial_state: z
    .object({
      initialization_actions: z.array(Call).nullish(),
      initialization_data: z
        .object({ agent_data: ExactArguments.nullish(), user_data: ExactArguments.nullish() })
        .nullish(),
      message_history: z.array(HistoryMessage).nullish(),
    })
    .nullish(),
  evaluation_criteria: z
    .object({
      actions: z
        .array(
          z.object({
            requestor: Side.nullish(),
            name: z.string(),
            arguments: ExactArguments.default("{}"),
            compare_args: z.array(z.string()).nullish(),
          }),
        )
        .nullish(),
      env_assertions: z.array(Call.extend({ assert_value: z.boolean().nullish() })).nullish(),
      communicate_info: z.array(z.string()).nullish(),
      nl_assertions: z.array(z.string()).nullish(),
      reward_basis: z.array(z.enum(REWARD_COMPONENTS)).nullish(),
    })
    .nullish(),
  user_tools: z.array(z.string()).nullish(),
  script: Script.optional(),
});
type Tau2Task = z.infer<typeof Tau2Task>;
export const UserScenario = Tau2Task.shape.user_scenario;

const USER_ID = /\b[a-z]+_[a-z]+_\d{3,}\b/;

/** Validates and converts a list of τ²-bench tasks. `place` says where the list came from, for error messages. */
export function readTau2Tasks(list: Value | undefined, place: string): Task[] {
  if (!Array.isArray(list) || list.length === 0)
    throw new FileError(`Cannot read ${place}: it is not a list of tasks.`);
  const tasks = list.map((task, index) => {
    const where = `${place}, task ${index}`;
    return taskFrom(parsed(Tau2Task, withExactArguments(task), where), where);
  });
  const seen = new Set<string>();
  const duplicate = tasks.find(({ id }) => seen.size === seen.add(id).size);
  if (duplicate) throw new FileError(`Cannot read ${place}: two tasks have the id ${clipped(duplicate.id, 120)}.`);
  return tasks;
}

/** How many messages at the start of a simulation are its task's history. With none, it starts with the greeting. */
export function historyLength({ history = [] }: Task): number {
  return history.reduce((count, { calls = [] }) => count + 1 + calls.length, 0);
}

function taskFrom(
  { id, user_scenario, initial_state, evaluation_criteria: criteria, user_tools, script }: Tau2Task,
  place: string,
): Task {
  const instruction = scenarioText(user_scenario);
  const actions = (criteria?.actions ?? []).map(({ requestor, compare_args, ...call }) => ({
    ...call,
    ...(requestor === "user" && { actor: requestor }),
    ...(compare_args && { compare_args }),
  }));
  const setup = initial_state?.initialization_actions?.map(callFrom);
  const { agent_data: agent, user_data: user } = initial_state?.initialization_data ?? {};
  const data = Object.entries({ agent, user }).filter(([, text]) => text && text !== "{}");
  const history = readHistory(initial_state?.message_history ?? [], place);
  const assertions = criteria?.env_assertions?.map((call) => ({
    ...callFrom(call),
    expected: call.assert_value ?? true,
  }));
  // With neither list, upstream skips the database check. An empty list of actions means "change nothing".
  const checksDatabase = Boolean(criteria?.actions ?? criteria?.env_assertions);
  const basis = criteria?.reward_basis ?? ["DB" as const, "COMMUNICATE" as const];
  return {
    id,
    instruction,
    actions,
    outputs: criteria?.communicate_info ?? [],
    user_id:
      USER_ID.exec(
        [...actions.map((action) => /"user_id": "[^"]*"/.exec(action.arguments)), instruction].join("\n"),
      )?.[0] ?? "",
    reward_basis: basis.filter((component) => component !== "DB" || checksDatabase),
    ...(data.length > 0 && { initial_data: Object.fromEntries(data) }),
    ...(setup?.length && { setup }),
    ...(history.length > 0 && { history }),
    ...(assertions?.length && { assertions }),
    ...(criteria?.nl_assertions?.length && { nl_assertions: criteria.nl_assertions }),
    ...(user_tools && { user_tools }),
    ...(script && { script }),
  };
}

function callFrom({ env_type, func_name, arguments: given }: z.infer<typeof Call>): EnvironmentCall {
  return { actor: env_type === "user" ? "user" : "agent", name: func_name, arguments: given };
}

/** Formats the scenario as upstream does for its simulated user's prompt. */
export function scenarioText({ persona, instructions: given }: Tau2Task["user_scenario"]): string {
  const part = (heading: string, text: string | null | undefined) =>
    typeof text === "string" ? [`${heading}:\n${text.replace(/^(?=.*\S)/gm, "\t")}`] : [];
  const instructions =
    typeof given === "string"
      ? given
      : [
          ...(given.domain ? [`Domain: ${given.domain}`] : []),
          ...part("Reason for call", given.reason_for_call),
          ...part("Known info", given.known_info),
          ...part("Unknown info", given.unknown_info),
          ...part("Task instructions", given.task_instructions),
        ].join("\n");
  return [...part("Persona", persona), ...part("Instructions", instructions)].join("\n");
}
