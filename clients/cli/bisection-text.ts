import type { Bisection } from "../../core/protocol/bisection.ts";
import { sum } from "../../core/protocol/figures.ts";
import { counted } from "../../core/protocol/wording.ts";
import { asText } from "./report/document.ts";

/** Formats a bisection for the terminal: the forks at each action, and then what they show. */
export function bisectionText(bisection: Bisection): string {
  const { points, action_sequence, stopped, message } = bisection;
  const lostFrom = action_sequence && action_sequence + (stopped ? 1 : 0);
  const percent = (share: number) => `${Math.round(100 * share)}%`;
  const rows = points.map(({ action_sequence: at, wins, trials, low, high }) => [
    String(at),
    `${wins} of ${trials}`,
    `${percent(low)} to ${percent(high)}`,
    at === lostFrom ? "<- lost here" : "",
  ]);
  return asText([
    { table: [["Before action", "Won", "Chance (95%)", ""], ...rows] },
    { paragraph: `${message}${spanText(bisection)}` },
    { paragraph: bisectionSource(bisection) },
  ]);
}

function spanText({ action_sequence: first, last_action_sequence: last }: Bisection): string {
  if (first === null || last === undefined || last <= first) return "";
  return ` No fork can begin before the agent's next turn, so the drop may lie anywhere in actions ${first} to ${last}.`;
}

/** Says whose forks a bisection rests on, and how far it goes. */
export function bisectionSource({ points, agent_metadata: { model, agent_name }, counts }: Bisection): string {
  const forks = counted(sum(points.map(({ trials }) => trials)), "fork");
  const aside = counts === false ? " That is a script, so the diagnosis does not weigh it." : "";
  return `This is an estimate, from ${forks} by ${model ?? agent_name ?? "an unnamed agent"}.${aside}`;
}
