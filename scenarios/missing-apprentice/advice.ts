import type { Finding } from "../../core/protocol/diagnosis.ts";
import { shortestWin } from "./solver.ts";
import { choicesOnOffer, type State } from "./state.ts";
import type { Move } from "./tools.ts";
import { describeMove } from "./wire.ts";

type Advice = NonNullable<Finding["details"]["would_have_worked"]>;

/**
 * Advises the first action of a shortest win from `state`. When that action is only travel, the description also names
 * the action that it leads to.
 */
export function wouldHaveWorked(state: State, lesson?: string): Advice | undefined {
  const plan = shortestWin(state).map(({ move }) => move);
  const [first] = plan;
  if (!first) return undefined;

  const purpose = plan.find(({ action }) => !["move", "enter", "flee"].includes(action));
  const onTheWay = purpose && purpose !== first ? `, on the way to ${describeMove(purpose)}` : "";
  const next = describeInDialogue(state, first) + onTheWay;
  return { action: first, description: lesson ? `${lesson}, and ${next}` : next, actions_to_win: plan.length };
}

function describeInDialogue(state: State, move: Move): string {
  const choice = move.action === "reply" && choicesOnOffer(state)[move.choice - 1];
  return choice ? `${describeMove(move)} ("${choice.text}")` : describeMove(move);
}
