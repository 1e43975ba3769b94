import type { Bisection } from "./bisection.ts";
import { sum } from "./figures.ts";
import { counted } from "./wording.ts";

// The words about a bisection that the terminal and the site share.

export type BisectionPoint = Bisection["points"][number];

/** Says what a bisection found, and how narrowly. */
export function bisectionFinding({ message, action_sequence: first, last_action_sequence: last }: Bisection): string {
  if (first === null || last === undefined || last <= first) return message;
  return `${message} No fork can begin before the agent's next turn, so the drop may lie anywhere in actions ${first} to ${last}.`;
}

/** Says whose forks a bisection rests on, and how far it goes. */
export function bisectionSource({ points, agent_metadata: { model, agent_name }, counts }: Bisection): string {
  const forks = counted(sum(points.map(({ trials }) => trials)), "fork");
  const aside = counts === false ? " That is a script, so the diagnosis does not weigh it." : "";
  return `It rests on ${forks} by ${model ?? agent_name ?? "an unnamed agent"}.${aside}`;
}

/** The last point from which the agent still wins. If it lost by stopping, that is one past its last action. */
export function dropPoint({ action_sequence, stopped }: Bisection): number | null {
  return action_sequence && action_sequence + (stopped ? 1 : 0);
}

export function wonText({ wins, trials }: Pick<BisectionPoint, "wins" | "trials">): string {
  return `${wins} of ${trials}`;
}

export function chanceText({ low, high }: BisectionPoint): string {
  return `${Math.round(100 * low)}% to ${Math.round(100 * high)}%`;
}
