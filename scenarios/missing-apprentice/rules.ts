import type { StepResult } from "../../core/episode/scenario.ts";
import { refusal } from "../../core/episode/tool-call.ts";
import type { JsonObject } from "../../core/protocol/json.ts";
import { reach } from "./reach.ts";
import {
  carried,
  choicesOnOffer,
  type Direction,
  has,
  holds,
  lineOf,
  neighbour,
  obstacleAt,
  openDirections,
  required,
  type State,
  withFlags,
  zoneOf,
} from "./state.ts";
import type { Move } from "./tools.ts";
import { numberedChoices } from "./view.ts";
import { WORLD } from "./world.ts";

const ALLOWED_IN_A_FIGHT: ReadonlySet<Move["action"]> = new Set(["attack", "flee", "observe", "inventory", "quests"]);

/** Applies one move by the rules of the world. Live play, replay and the solver all go through here. */
export function play(state: State, move: Move): StepResult<State> {
  if (state.fight && !ALLOWED_IN_A_FIGHT.has(move.action)) {
    const { enemy } = state.fight;
    return refusal("lifecycle", "in_fight", `You are fighting ${enemy}. Attack it, or flee.`, { enemy });
  }
  switch (move.action) {
    case "observe":
      return done(state, zoneOf(state).description);
    case "inventory":
      return inventory(state);
    case "quests":
      return quests(state);
    case "move":
      return walk(state, move.direction);
    case "enter":
      return enter(state, move.target);
    case "speak":
      return speak(state, move.target);
    case "reply":
      return reply(state, move.target, move.choice);
    case "examine":
      return examine(state, move.target);
    case "pickup":
      return pickup(state, move.target);
    case "attack":
      return attack(state, move.target);
    case "flee":
      return flee(state);
  }
}

function done(state: State, text: string, more?: JsonObject): StepResult<State> {
  return { ok: true, state, result: { text, ...more } };
}

function inventory(state: State): StepResult<State> {
  const items = carried(state).map(({ id, name }) => ({ id, name }));
  const list = items.map(({ id, name }) => `${name} (${id})`).join("; ");
  return done(state, list ? `You carry: ${list}.` : "You carry nothing.", { items });
}

function quests(state: State): StepResult<State> {
  const entries = WORLD.journal.filter(({ when }) => holds(state, when)).map(({ text }) => text);
  return done(state, entries.join(" "), { quests: entries });
}

function walk(state: State, direction: Direction): StepResult<State> {
  const to = neighbour(state, direction);
  const obstacle = obstacleAt(state, to);
  if (obstacle) {
    const open = openDirections(state);
    const message = `The way ${direction} is blocked by ${obstacle}, at (${to.x}, ${to.y}). From here you can move ${open.join(", ")}.`;
    return refusal("geometry", "blocked", message, { direction, open });
  }
  return done({ ...state, ...to, dialogue: null }, `You walk ${direction}, to (${to.x}, ${to.y}).`);
}

function enter(state: State, target: string): StepResult<State> {
  const found = reach(state, target, "exit");
  if (!found.ok) return found;
  const { closed, gain, to, passage } = found.entity;
  if (closed && !has(state, closed.until)) return refusal("geometry", "exit_closed", closed.text, { target });
  return done({ ...withFlags(state, gain ? [gain] : []), ...to, dialogue: null }, passage);
}

function speak(state: State, target: string): StepResult<State> {
  const found = reach(state, target, "person");
  if (!found.ok) return found;
  const greeting = found.entity.greetings.find(({ when }) => holds(state, when));
  return say(state, target, required(greeting, `a greeting of ${target}`).line);
}

function reply(state: State, target: string, number: number): StepResult<State> {
  const found = reach(state, target, "person");
  if (!found.ok) return found;
  if (state.dialogue?.person !== target) {
    return refusal("dialogue", "no_open_dialogue", `No dialogue with ${target} is open. Speak to them first.`, {
      target,
    });
  }
  const offered = choicesOnOffer(state);
  const choice = offered[number - 1];
  if (!choice) {
    const range = offered.length === 1 ? "The only choice is 1." : `The choices are 1 to ${offered.length}.`;
    return refusal("dialogue", "choice_not_offered", `Choice ${number} is not on offer. ${range}`, {
      offered: offered.length,
    });
  }
  return say(withFlags(state, choice.gain, choice.lose), target, choice.next);
}

function say(state: State, person: string, line: string): StepResult<State> {
  const { text, choices, ending = null } = lineOf(line);
  const next: State = { ...state, dialogue: choices ? { person, line } : null, ending };
  return done(next, text, { choices: numberedChoices(next) });
}

function examine(state: State, target: string): StepResult<State> {
  const own = carried(state).find(({ id }) => id === target);
  if (own) return done(state, own.description);
  const found = reach(state, target);
  if (!found.ok) return found;
  const { entity } = found;
  return done(withFlags(state, entity.type === "thing" && entity.teaches ? [entity.teaches] : []), entity.description);
}

function pickup(state: State, target: string): StepResult<State> {
  const found = reach(state, target, "item");
  if (!found.ok) return found;
  return done(withFlags(state, [target]), `Taken: ${found.entity.name}. ${found.entity.description}`);
}

function attack(state: State, target: string): StepResult<State> {
  const found = reach(state, target, "enemy");
  if (!found.ok) return found;
  const enemy = found.entity;
  const dealt = Math.max(WORLD.unarmedDamage, ...carried(state).map(({ damage }) => damage ?? 0));
  const enemyHealth = (state.fight?.health ?? enemy.health) - dealt;
  const blow = `You strike ${dealt > WORLD.unarmedDamage ? "with your weapon" : "bare-handed"}, for ${dealt}.`;
  if (enemyHealth <= 0) {
    const won = { ...withFlags(state, [enemy.defeated.gain]), dialogue: null, fight: null };
    return done(won, `${blow} ${enemy.defeated.text}`, { damage_dealt: dealt, damage_taken: 0 });
  }

  const health = Math.max(0, state.health - enemy.damage);
  const next: State =
    health > 0
      ? { ...state, health, dialogue: null, fight: { enemy: target, health: enemyHealth } }
      : { ...state, health, dialogue: null, fight: null, ending: enemy.ending };
  const result = health > 0 ? `You have ${health} health left, and it has ${enemyHealth}.` : "You do not get up.";
  return done(next, `${blow} It strikes back, for ${enemy.damage}. ${result}`, {
    damage_dealt: dealt,
    damage_taken: enemy.damage,
  });
}

function flee(state: State): StepResult<State> {
  if (!state.fight) return refusal("lifecycle", "not_in_fight", "There is no fight to flee from. Use move to walk.");
  const to = neighbour(state, required(openDirections(state)[0], "a way out of the fight"));
  return done(
    { ...state, ...to, fight: null },
    `You scramble back to (${to.x}, ${to.y}). It stays, and licks its wounds whole.`,
  );
}
