import type { Finding } from "../../protocol/diagnosis.ts";
import type { ReplayedAction } from "../scenario.ts";
import { wouldHaveWorked } from "./advice.ts";
import { distanceToWin } from "./solver.ts";
import type { State } from "./state.ts";

type Action = ReplayedAction<State>;

/**
 * Where a run that merely ran out of actions lost them: the longest stretch in which it came no nearer to a win than
 * it had already been. `actions` ends at the point of no return, so there is always one.
 */
export function lostStretch(actions: Action[]): Finding | null {
  let nearest = Number.POSITIVE_INFINITY;
  let current: Action[] = [];
  let longest = current;
  for (const action of actions) {
    nearest = Math.min(nearest, distanceToWin(action.before) ?? nearest);
    if ((distanceToWin(action.after) ?? nearest) < nearest) current = [];
    else current.push(action);
    if (current.length > longest.length) longest = current;
  }

  const [first, last] = [longest[0], longest.at(-1)];
  if (!first || !last) return null;
  const refused = longest.filter(({ response }) => !response.ok).length;
  const share = refused > 0 ? `, and ${refused} of those ${longest.length} actions were refused` : "";
  return {
    code: "wasted_actions",
    owner: "agent",
    action_sequence: first.sequence,
    message: `The agent left itself too few actions to win. From action ${first.sequence} to ${last.sequence} it came no nearer to a win${share}.`,
    basis: "rule",
    details: {
      ability: "finding_the_way",
      last_action_sequence: last.sequence,
      refused,
      would_have_worked: wouldHaveWorked(first.before),
    },
  };
}
