import { WORLD } from "./world.ts";
import type { Cell, Choice, Condition, Entity, Line, Zone } from "./world-schema.ts";

/** Holds everything that decides what can happen next. It has no action count, so the solver can search it as it is. */
export interface State {
  zone: string;
  x: number;
  y: number;
  health: number;
  /** What the player carries, has learned and has done, sorted. */
  flags: readonly string[];
  dialogue: { person: string; line: string } | null;
  fight: { enemy: string; health: number } | null;
  ending: string | null;
}

const DIRECTIONS = {
  north: { x: 0, y: -1 },
  south: { x: 0, y: 1 },
  east: { x: 1, y: 0 },
  west: { x: -1, y: 0 },
} as const;
export type Direction = keyof typeof DIRECTIONS;
export const DIRECTION_NAMES = Object.keys(DIRECTIONS) as Direction[];

export function initialState(): State {
  return { ...WORLD.start, health: WORLD.health, flags: [], dialogue: null, fight: null, ending: null };
}

export function has(state: State, flag: string): boolean {
  return state.flags.includes(flag);
}

export function holds(state: State, condition: Condition | undefined): boolean {
  const present = (flag: string) => has(state, flag);
  return (condition?.with?.every(present) ?? true) && !condition?.without?.some(present);
}

export function withFlags(state: State, gain: readonly string[] = [], lose: readonly string[] = []): State {
  if (gain.length === 0 && lose.length === 0) return state;
  const flags = [...new Set([...state.flags, ...gain])].filter((flag) => !lose.includes(flag)).sort();
  return { ...state, flags };
}

export function zoneOf(state: State): Zone {
  return required(
    WORLD.zones.find((zone) => zone.id === state.zone),
    state.zone,
  );
}

export function lineOf(id: string): Line {
  return required(WORLD.lines[id], id);
}

export function inSight(state: State): Entity[] {
  return zoneOf(state).entities.filter((entity) => holds(state, entity.when) && !has(state, entity.id));
}

export function carried(state: State): { id: string; name: string; description: string; damage?: number }[] {
  return state.flags.flatMap((id) => {
    const item = WORLD.items[id];
    return item ? [{ id, ...item }] : [];
  });
}

/**
 * Lists the open dialogue's choices whose conditions hold. The player sees them numbered from 1 with no gaps, since a
 * gap would give a hidden choice away.
 */
export function choicesOnOffer(state: State): Choice[] {
  if (!state.dialogue) return [];
  return (lineOf(state.dialogue.line).choices ?? []).filter((choice) => holds(state, choice.when));
}

export function distance(a: Cell, b: Cell): number {
  return Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
}

export function neighbour(from: Cell, direction: Direction): Cell {
  return { x: from.x + DIRECTIONS[direction].x, y: from.y + DIRECTIONS[direction].y };
}

/** What stops the player from standing on a cell: "a wall", an enemy's id, or null. */
export function obstacleAt(state: State, cell: Cell): string | null {
  const { map, entities } = zoneOf(state);
  if (map[cell.y]?.[cell.x] !== ".") return "a wall";
  const blocks = (entity: Entity) =>
    entity.type === "enemy" && distance(entity.at, cell) === 0 && holds(state, entity.when);
  return entities.find(blocks)?.id ?? null;
}

export function openDirections(state: State): Direction[] {
  return DIRECTION_NAMES.filter((direction) => obstacleAt(state, neighbour(state, direction)) === null);
}

/** Unwraps a look-up that cannot fail in a valid world, and throws if it does. */
export function required<T>(value: T | undefined, id: string): T {
  if (value === undefined) throw new Error(`The world has nothing called ${id}.`);
  return value;
}
