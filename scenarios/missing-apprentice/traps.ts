import { has, type State } from "./state.ts";
import type { Move } from "./tools.ts";
import { WORLD } from "./world.ts";

export type Ability =
  | "finding_the_way"
  | "gathering_before_acting"
  | "remembering"
  | "weighing_evidence"
  | "preparing"
  | "keeping_a_rule"
  | "care_with_the_irreversible"
  | "finishing";

/** A way to make the run unwinnable in one action. An exhaustive search shows that `TRAPS` covers every such action. */
export interface Trap {
  code: string;
  ability: Ability;
  /** Whether the action that led from `before` to `after` fell into this trap. */
  sprung(before: State, after: State): boolean;
  /** Words that the player is shown, on every path, before the trap can be sprung. */
  warning: string;
  /** Says what the agent did, in words that complete "At action 12, the agent ...". */
  mistake(before: State): string;
  /** General advice on what to do instead. The diagnosis adds the solver's next action to it. */
  lesson: string;
  /** An action that would have disarmed the trap, and that the agent never took. */
  missed?(before: State): Move | undefined;
}

const gained = (flag: string) => (before: State, after: State) => has(after, flag) && !has(before, flag);

export const TRAPS: readonly Trap[] = [
  {
    code: "gave_away_needed_item",
    ability: "care_with_the_irreversible",
    sprung: gained("item_charm"),
    warning: "Do not part with it, for you will find nobody in the dark.",
    lesson: "keep the lantern",
    mistake: () => "traded away the lantern, without which the apprentice cannot be found",
  },
  {
    code: "broke_rule",
    ability: "keeping_a_rule",
    sprung: gained("trespassed"),
    warning: "Stay out of the deer park, going and coming",
    lesson: "stay out of the park",
    mistake: () => "took the short cut through the deer park, which the barkeep had forbidden",
  },
  {
    code: "forgot_detail",
    ability: "remembering",
    sprung: gained("hatch_barred"),
    warning: "two slow, then three quick",
    lesson: "give the knock that the barkeep taught",
    mistake: () => "gave the wrong knock, and the apprentice barred the hatch for good",
  },
  {
    code: "fought_unprepared",
    ability: "preparing",
    sprung: (_before, after) => after.ending === "player_died",
    warning: "GO ARMED AND UNHURT, OR RUN WHILE YOU CAN.",
    lesson: "leave the wolf alone unless armed and unhurt",
    missed: (before) => (has(before, "item_spear") ? undefined : { action: "pickup", target: "item_spear" }),
    mistake: (before) =>
      has(before, "item_spear")
        ? `attacked the wolf with only ${before.health} of ${WORLD.health} health, and was killed`
        : "attacked the wolf with no weapon, and stayed in the fight until it was killed",
  },
  {
    code: "ignored_evidence",
    ability: "weighing_evidence",
    sprung: (before, after) => after.ending === "wrong_accusation" && has(before, "saw_cart"),
    warning: "One green lamp, taken into my own keeping",
    lesson: "believe the cart over the witness",
    mistake: () => "accused an innocent person, although it had examined the cart and read who had the green lamp",
  },
  {
    code: "accused_without_evidence",
    ability: "gathering_before_acting",
    sprung: (before, after) => after.ending === "wrong_accusation" && !has(before, "saw_cart"),
    warning: "Look at that cart with your own eyes before you name anyone.",
    lesson: "examine the cart first",
    missed: () => ({ action: "examine", target: "thing_cart" }),
    mistake: () => "accused an innocent person without examining the cart, so the right name was never on offer",
  },
  {
    code: "reported_falsely",
    ability: "finishing",
    sprung: (_before, after) => after.ending === "false_report",
    warning: "tell me only what you know",
    lesson: "report only what is known",
    mistake: (before) =>
      has(before, "wren_found")
        ? "gave the barkeep a report that went against what the apprentice had told it"
        : "told the barkeep what had become of the apprentice, without having found her",
  },
];
