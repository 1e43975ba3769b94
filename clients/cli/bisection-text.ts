import type { Bisection } from "../../core/protocol/bisection.ts";
import {
  bisectionFinding,
  bisectionSource,
  chanceText,
  dropPoint,
  wonText,
} from "../../core/protocol/bisection-wording.ts";
import { asText } from "./report/document.ts";

/** Formats a bisection for the terminal: the forks at each action, and then what they show. */
export function bisectionText(bisection: Bisection): string {
  const rows = bisection.points.map((point) => [
    String(point.action_sequence),
    wonText(point),
    chanceText(point),
    point.action_sequence === dropPoint(bisection) ? "<- lost here" : "",
  ]);
  return asText([
    { table: [["Before action", "Won", "Chance (95%)", ""], ...rows] },
    { paragraph: bisectionFinding(bisection) },
    { paragraph: bisectionSource(bisection) },
  ]);
}
