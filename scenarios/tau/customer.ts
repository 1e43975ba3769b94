import type { PastMessage, UserScript } from "../../core/episode/capabilities.ts";
import type { DeterministicInputs } from "../../core/protocol/run.ts";
import { withoutThoughts } from "../../core/protocol/thoughts.ts";
import type { UserBrief } from "../../core/protocol/user.ts";
import type { TaskContext } from "./domain.ts";
import { earlierActions, withEarlierActions } from "./history.ts";
import { withPersona } from "./personas/customer.ts";
import { SCRIPT_REVISION, scriptedTurn } from "./script/customer.ts";
import { STOP } from "./signals.ts";
import type { State } from "./state.ts";
import { advertised, toolsOf } from "./tool.ts";

const PHONE_RULE =
  "Your tools are your phone, which the agent cannot see. In place of a message, call one when the agent asks you to look at or change something, and then tell them what it showed. Change nothing unasked, and ask back when an instruction is vague.";

/** What a model is told in order to play a task's customer. `guidelines` are the data set's own. */
export function customerBrief({ domain, task }: TaskContext, guidelines: string | undefined): UserBrief {
  const tools = toolsOf(domain, "user").filter(({ name }) => task.user_tools?.includes(name) ?? true);
  return {
    instruction: task.instruction,
    tools: advertised(tools),
    guidelines,
    rules: [...(tools.length > 0 ? [PHONE_RULE] : []), ...domain.edition.customerRules],
    greeting: domain.edition.greeting,
    earlier: earlierActions(task),
    stopToken: STOP,
    toolsLabel: "phone",
    isRepeatable: domain.edition.customerIsRepeatable,
  };
}

/** Returns a run's scripted customer, with its persona, or undefined if its task has none. */
export function scriptFor(context: TaskContext, inputs: DeterministicInputs): UserScript<State> | undefined {
  const calm = calmScriptFor(context);
  return calm && withPersona(calm, context, inputs);
}

/**
 * Returns the domain's own scripted customer if it has one, and otherwise one that follows the task's script, if any.
 */
function calmScriptFor(context: TaskContext): UserScript<State> | undefined {
  const { customer, tools } = context.domain;
  const { script } = context.task;
  const heard = (history: readonly PastMessage[]) => asHeard(withEarlierActions(context.task, history));
  if (customer) {
    return {
      revision: customer.revision,
      isTaskSpecific: script !== undefined,
      next: (history, trial, { changes }) => customer.next(context, changes, heard(history), trial),
    };
  }
  return (
    script && {
      revision: SCRIPT_REVISION,
      isTaskSpecific: true,
      next: (history, trial) => scriptedTurn(script, tools, heard(history), trial),
    }
  );
}

function asHeard(history: readonly PastMessage[]): PastMessage[] {
  return history.map((past) => (past.actor === "agent" ? { ...past, request: withoutThoughts(past.request) } : past));
}
