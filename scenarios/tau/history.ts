import type { PastMessage } from "../../core/episode/capabilities.ts";
import type { ActionResponse } from "../../core/protocol/action.ts";
import { failure } from "../../core/protocol/failure.ts";
import { splitThought } from "../../core/protocol/thoughts.ts";
import { endsConversation } from "./signals.ts";
import type { State } from "./state.ts";
import type { EarlierCall, EarlierMessage, Task } from "./wire.ts";

// A second-edition task may start in mid-conversation. Its history belongs to the task, so it is not among a run's
// actions and costs no steps.

export function earlierCalls({ history = [] }: Task): (EarlierCall & Pick<EarlierMessage, "actor">)[] {
  return history.flatMap(({ actor, calls = [] }) => calls.map((call) => ({ ...call, actor })));
}

/** A message passes the turn to the other side. After a call, the same side goes again. */
export function turnAfterHistory({ history = [] }: Task): Partial<Pick<State, "phase" | "message">> {
  const last = history.at(-1);
  if (!last) return {};
  const other = last.actor === "agent" ? "user" : "agent";
  return { phase: last.calls ? last.actor : other, message: lastFromCustomer(history) ?? null };
}

export function findHistoryFault({ history = [] }: Task): string | null {
  const last = history.at(-1);
  return last?.actor === "user" && !last.calls && endsConversation(last.content ?? "")
    ? "its history ends with the customer leaving, so there is nothing to play. Remove that message"
    : null;
}

function lastFromCustomer(history: EarlierMessage[]): string | undefined {
  return history.findLast(({ actor, calls }) => actor === "user" && !calls)?.content;
}

/** The history in the form of a run's actions, or undefined if the task has none. */
export function earlierActions({ history }: Task): PastMessage[] | undefined {
  return history?.flatMap(({ actor, content = "", calls }): PastMessage[] => {
    if (!calls) return [{ actor, request: { action: "respond", content }, response: { ok: true, result: {} } }];
    return calls.map((call, index) => ({
      actor,
      request: { action: "call_tool", name: call.name, arguments: call.arguments, ...(index === 0 && { content }) },
      response: responseTo(call),
    }));
  });
}

function responseTo({ output, error }: EarlierCall): ActionResponse {
  return error
    ? { ok: false, failure: failure("target", "tool_error", output, { output }) }
    : { ok: true, result: { output } };
}

/** The whole conversation as a scripted customer reads it. A script starts after the agent's greeting. */
export function withEarlierActions(task: Task, actions: readonly PastMessage[]): readonly PastMessage[] {
  const earlier = earlierActions(task) ?? [];
  const start = earlier.findIndex(({ actor }) => actor === "user");
  return start < 0 ? actions : [...earlier.slice(start), ...actions];
}

/**
 * Adds the history to the agent's instructions, where every kind of agent sees it. The customer's calls are left out.
 * Each text is quoted as JSON, so that none can pass for another speaker's line.
 */
export function withHistoryShown(instructions: string, { history }: Task): string {
  if (!history) return instructions;
  const lines = history.flatMap(({ actor, content = "", calls }) => {
    if (actor === "user") return calls ? [] : [`Customer: ${JSON.stringify(splitThought(content).speech)}`];
    if (!calls) return [`You: ${JSON.stringify(content)}`];
    return [
      ...(content ? [`You, beside a call: ${JSON.stringify(content)}`] : []),
      ...calls.flatMap((call) => [
        `You called ${call.name}: ${call.arguments}`,
        `Result: ${JSON.stringify(call.output)}`,
      ]),
    ];
  });
  return `${instructions}
<conversation_so_far>
The conversation is already under way, and the calls below have been made. Go on from its last line.
${lines.join("\n")}
</conversation_so_far>`;
}
