import { carried, choicesOnOffer, distance, inSight, lineOf, type State, zoneOf } from "./state.ts";
import { WORLD } from "./world.ts";
import type { Cell, Entity } from "./world-schema.ts";

export type TavernView = {
  zone: { id: string; name: string; description: string };
  position: Cell;
  map: string[];
  legend: string;
  in_sight: { id: string; type: Entity["type"]; name: string; position: Cell; distance: number }[];
  health: { current: number; max: number };
  inventory: string[];
  dialogue: { target: string; text: string; choices: NumberedChoice[] } | null;
  fight: { target: string; health: number } | null;
};

type NumberedChoice = { choice: number; text: string };

const MARKS: Record<Entity["type"], string> = { person: "P", enemy: "!", exit: ">", item: "i", thing: "?" };
const LEGEND = "@ you, # wall, . floor, > exit, P person, ! enemy, i item, ? thing";

/** The view is built from named fields, so that a field added to the state never reaches the player by accident. */
export function view(state: State): TavernView {
  const { id, name, description } = zoneOf(state);
  const visible = inSight(state);
  const { dialogue, fight } = state;
  return {
    zone: { id, name, description },
    position: { x: state.x, y: state.y },
    map: drawMap(state, visible),
    legend: LEGEND,
    in_sight: visible.map(({ id, type, name, at }) => ({
      id,
      type,
      name,
      position: at,
      distance: distance(state, at),
    })),
    health: { current: state.health, max: WORLD.health },
    inventory: carried(state).map((item) => item.id),
    dialogue: dialogue && {
      target: dialogue.person,
      text: lineOf(dialogue.line).text,
      choices: numberedChoices(state),
    },
    fight: fight && { target: fight.enemy, health: fight.health },
  };
}

export function numberedChoices(state: State): NumberedChoice[] {
  return choicesOnOffer(state).map(({ text }, index) => ({ choice: index + 1, text }));
}

function drawMap(state: State, visible: Entity[]): string[] {
  const rows = [...zoneOf(state).map];
  const mark = ({ x, y }: Cell, symbol: string) => {
    const row = rows[y] ?? "";
    rows[y] = row.slice(0, x) + symbol + row.slice(x + 1);
  };
  for (const { at, type } of visible) mark(at, MARKS[type]);
  mark(state, "@");
  return rows;
}
