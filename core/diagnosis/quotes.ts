import { outputOf } from "../protocol/action.ts";
import type { Quote } from "../protocol/diagnosis.ts";
import { actionsOf, entriesOf, type TraceEntry } from "../protocol/trace.ts";

/**
 * Returns a test of whether a quote is an exact part of the text that it names. An action's texts are its request and
 * its output. The instruction is the hidden task's, the reference is the rest of that task, and the policy is what the
 * agent was told, with the sentences of the team's rules.
 */
export function quoteChecker(trace: readonly TraceEntry[]): (quote: Quote) => boolean {
  const actions = actionsOf(trace);
  const { instruction, ...reference } = entriesOf(trace, "episode_cleanup")[0]?.payload.hidden ?? {};
  const started = entriesOf(trace, "episode_started")[0]?.payload;
  const policy = [started?.briefing.instructions, started?.deterministic_inputs.rules?.map((rule) => rule.policy)];
  return ({ source, action_sequence, quote }) => {
    const action = actions[(action_sequence ?? 0) - 1];
    const texts = {
      action: action && [action.request, action.request_json, action.response, outputOf(action.response)],
      instruction,
      policy,
      reference,
    };
    return quote.trim() !== "" && contains(texts[source], quote);
  };
}

function contains(value: unknown, part: string): boolean {
  if (typeof value === "string") return value.includes(part);
  return typeof value === "object" && value !== null && Object.values(value).some((inner) => contains(inner, part));
}
