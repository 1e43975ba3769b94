import type { Actor } from "../../../core/protocol/action.ts";
import { loads } from "../../../scenarios/tau/python/json.ts";
import type { EarlierMessage, EnvironmentCall, Task } from "../../../scenarios/tau/wire.ts";

// Arguments and data are given as Python values, which keep 10.0 apart from 10 and keys in their order.

/** Converts a task to τ²-bench's form, from which `readTau2Tasks` gives the same task again, less its script. */
export function tau2Task(task: Task): object {
  const { id, instruction, initial_data: data, setup, history } = task;
  const initial_state = {
    initialization_data: data && { agent_data: loads(data.agent ?? "null"), user_data: loads(data.user ?? "null") },
    initialization_actions: setup?.map(tau2FunctionCall),
    message_history: history && tau2History(history),
  };
  return {
    id,
    user_scenario: scenarioIn(instruction),
    initial_state: (data ?? setup ?? history) && initial_state,
    evaluation_criteria: {
      actions: tau2Actions(task),
      env_assertions: task.assertions?.map(tau2Assertion),
      communicate_info: task.outputs,
      nl_assertions: task.nl_assertions,
      reward_basis: task.reward_basis,
    },
    user_tools: task.user_tools,
  };
}

function roleOf(actor: Actor | undefined): "user" | "assistant" {
  return actor === "user" ? "user" : "assistant";
}

export function tau2Actions({ id, actions }: Task): object[] {
  return actions.map(({ actor, name, arguments: given, compare_args }, index) => ({
    action_id: `${id}_${index}`,
    requestor: roleOf(actor),
    name,
    arguments: loads(given),
    compare_args,
  }));
}

export function tau2Assertion(assertion: EnvironmentCall & { expected: boolean }): object {
  return { ...tau2FunctionCall(assertion), assert_value: assertion.expected };
}

function tau2FunctionCall({ actor, name, arguments: given }: EnvironmentCall): object {
  return { env_type: roleOf(actor), func_name: name, arguments: loads(given) };
}

export function tau2History(history: EarlierMessage[]): object[] {
  return history.flatMap((message, position) => tau2Messages(message, `earlier_${position}`));
}

/**
 * Converts a message, and follows it with the result of each of its calls. The calls' ids start with `idPrefix`. The
 * timestamp is always written, since upstream would fill in a missing one from its clock.
 */
export function tau2Messages(
  { actor, content, calls }: EarlierMessage,
  idPrefix: string,
  { timestamp = null, ...spent }: { timestamp?: string | null; cost?: number | null; usage?: object } = {},
): object[] {
  const requestor = roleOf(actor);
  const numbered = calls?.map((call, index) => ({ ...call, id: `${idPrefix}_${index}` }));
  const tool_calls = numbered?.map(({ id, name, arguments: json }) => ({
    id,
    name,
    arguments: loads(json),
    requestor,
  }));
  return [
    { role: requestor, content, tool_calls, timestamp, ...spent },
    ...(numbered ?? []).map(({ id, output, error = false }) => ({
      id,
      role: "tool",
      content: output,
      requestor,
      error,
      timestamp,
    })),
  ];
}

const PERSONA = "Persona:\n";
const INSTRUCTIONS = "\nInstructions:\n";

/** Takes off the headings and the indent that upstream adds for its simulated user, since it will add them again. */
function scenarioIn(instruction: string): object {
  const text = `\n${instruction}`;
  const heading = text.indexOf(INSTRUCTIONS);
  const hasPersona = instruction.startsWith(PERSONA);
  if (heading < 0 || (heading > 0 && !hasPersona)) return { persona: null, instructions: instruction };
  const unindented = (part: string) => part.replace(/^\t(?=.*\S)/gm, "");
  return {
    persona: hasPersona ? unindented(text.slice(1 + PERSONA.length, heading)) : null,
    instructions: unindented(text.slice(heading + INSTRUCTIONS.length)),
  };
}
