import type { ReplayedAction } from "../../core/episode/capabilities.ts";
import type { Finding } from "../../core/protocol/diagnosis.ts";
import { wouldHaveWorked } from "./advice.ts";
import { largestGroup } from "./patterns.ts";
import { distanceToWin } from "./solver.ts";
import type { State } from "./state.ts";

type Action = ReplayedAction<State>;

/**
 * Finds the stretch in which a run wasted the most actions, for a run that was lost to the action limit and not to a
 * trap. `actions` ends at the point of no return.
 */
export function lostStretch(actions: Action[]): Finding | null {
  const stretch = longestStall(actions);
  const [first, last] = [stretch[0], stretch.at(-1)];
  if (!first || !last) return null;

  const refusals = stretch.flatMap(({ response }) => (response.ok ? [] : response.failure));
  const [commonest] = largestGroup(refusals, ({ code }) => code);
  const refused = refusals.length > stretch.length / 2 ? commonest : undefined;
  const span = first === last ? `at action ${first.sequence}` : `from action ${first.sequence} to ${last.sequence}`;
  const why = refused
    ? `, where ${refusals.length} of ${stretch.length} were refused, mostly with ${refused.code}`
    : "";
  // Avoiding the longest stall is useful advice only if that stall accounts for most of the lost actions.
  const lost =
    actions.length - ((distanceToWin(actions[0]?.before ?? first.before) ?? 0) - smallestDistanceIn(actions));
  const decisive = stretch.length > lost / 2;
  const where = decisive
    ? "it came no nearer"
    : `${lost} of its first ${actions.length} brought it no nearer, in many stalls, the longest`;
  return {
    code: refused ? "refused_actions" : "wasted_actions",
    owner: "agent",
    action_sequence: first.sequence,
    message: `The agent left itself too few actions to win: ${where} ${span}${why}.`,
    basis: "rule",
    details: {
      ability: refused && refused.category !== "geometry" ? "using_the_tools" : "finding_the_way",
      last_action_sequence: last.sequence,
      refused: refusals.length,
      lost_actions: lost,
      would_have_worked: wouldHaveWorked(first.before, decisive ? undefined : "spend fewer actions throughout"),
    },
  };
}

function smallestDistanceIn(actions: Action[]): number {
  return Math.min(...actions.map(({ before }) => distanceToWin(before) ?? Number.POSITIVE_INFINITY));
}

/** The longest run of actions in which the player came no nearer to a win than it had already been. */
function longestStall(actions: Action[]): Action[] {
  let nearest = Number.POSITIVE_INFINITY;
  let current: Action[] = [];
  let longest = current;
  for (const action of actions) {
    nearest = Math.min(nearest, distanceToWin(action.before) ?? nearest);
    if ((distanceToWin(action.after) ?? nearest) < nearest) current = [];
    else current.push(action);
    if (current.length > longest.length) longest = current;
  }
  return longest;
}
