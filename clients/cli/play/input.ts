import { DIRECTION_NAMES } from "../../../scenarios/missing-apprentice/state.ts";
import type { TavernView } from "../../../scenarios/missing-apprentice/view.ts";
import type { Action } from "../../../sdk/wire.ts";

export const PLAY_HELP: [keys: string, meaning: string][] = [
  ["n, s, e, w", "move one cell"],
  ["speak NAME", "talk to someone within one cell; a part of the name or the id will do"],
  ["1, 2, ...", "pick a reply"],
  ["examine, pickup, enter, attack NAME", "the same for things, items, exits and enemies"],
  ["look, inventory, quests, flee", "each costs an action too"],
  ["help, quit", "these cost nothing"],
];

const SYNONYMS = new Map(
  Object.entries({
    look: "observe",
    l: "observe",
    i: "inventory",
    journal: "quests",
    go: "move",
    talk: "speak",
    x: "examine",
    read: "examine",
    take: "pickup",
    get: "pickup",
    pick: "pickup",
  }),
);
const TARGET_TYPES = new Map(
  Object.entries({ speak: "person", enter: "exit", pickup: "item", attack: "enemy", examine: null }),
);
const FILLER_WORDS = ["to", "the", "at", "up", "with", "around"];

/** Parses a typed line into an action, or returns a hint if it is not understood, so that a typo costs no action. */
export function readInput(line: string, view: TavernView): { action: Action } | { hint: string } {
  const [first = "", ...rest] = line
    .toLowerCase()
    .split(/\s+/)
    .filter((word) => word !== "" && !FILLER_WORDS.includes(word));
  const meant = SYNONYMS.get(first) ?? first;
  const verb = meant === "observe" && rest.length > 0 ? "examine" : meant;

  const heading = verb === "move" ? rest[0] : verb;
  const direction = DIRECTION_NAMES.find((name) => name === heading || name[0] === heading);
  if (direction) return { action: { action: "move", direction } };

  const choice = verb === "reply" ? rest.at(-1) : verb;
  if (choice && /^\d{1,3}$/.test(choice)) {
    if (!view.dialogue) return { hint: "Nobody is waiting for a reply. Speak to someone first." };
    return { action: { action: "reply", target: view.dialogue.target, choice: Number(choice) } };
  }

  if (["observe", "inventory", "quests", "flee"].includes(verb)) return { action: { action: verb } };
  return TARGET_TYPES.has(verb) ? withTarget(verb, rest, view) : { hint: "That is not a command. Type help." };
}

function withTarget(action: string, words: string[], view: TavernView): { action: Action } | { hint: string } {
  const type = TARGET_TYPES.get(action);
  const own = view.inventory.map((id) => ({ id, name: "", type: "carried", distance: 0 }));
  const candidates = [...view.in_sight, ...own].filter((entity) => !type || entity.type === type);
  const named = candidates.filter(({ id, name }) =>
    words.every((word) => `${id} ${name}`.toLowerCase().includes(word)),
  );
  const near = named.filter(({ distance }) => distance <= 1);
  const [only, another] = near.length > 0 ? near : named;
  if (only && !another) return { action: { action, target: only.id } };

  const options = (only ? named : candidates).map(({ id }) => id).join(", ");
  return { hint: options ? `Which one? ${options}` : `There is nothing here to ${action}.` };
}
