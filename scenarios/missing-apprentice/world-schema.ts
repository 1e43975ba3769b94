import { z } from "zod";

const Id = z.string().regex(/^[a-z][a-z_]*$/);
const Prose = z.string().min(1);
const Points = z.int().min(1);

/** x runs east and y runs south, from (0, 0) at the map's top left. */
const Cell = z.strictObject({ x: z.int().min(0), y: z.int().min(0) });

/**
 * A condition holds when the player has every flag in `with` and none in `without`. A flag records something that the
 * player carries, has learned or has done.
 */
const Condition = z.strictObject({ with: z.array(Id).optional(), without: z.array(Id).optional() });

const placed = {
  id: Id,
  name: Prose,
  at: Cell,
  /** What `examine` says. */
  description: Prose,
  /** Unless this holds, the entity is out of sight, and naming it is refused just as a made-up id is. */
  when: Condition.optional(),
};

const Entity = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("thing"), ...placed, teaches: Id.optional() }),
  z.strictObject({ type: z.literal("item"), ...placed }),
  z.strictObject({
    type: z.literal("person"),
    ...placed,
    /** The first greeting whose condition holds opens the dialogue. */
    greetings: z.array(z.strictObject({ when: Condition.optional(), line: Id })).min(1),
  }),
  z.strictObject({
    type: z.literal("enemy"),
    ...placed,
    health: Points,
    damage: Points,
    defeated: z.strictObject({ gain: Id, text: Prose }),
    /** The ending when it kills the player. */
    ending: Id,
  }),
  z.strictObject({
    type: z.literal("exit"),
    ...placed,
    to: z.strictObject({ zone: Id, ...Cell.shape }),
    passage: Prose,
    closed: z.strictObject({ until: Id, text: Prose }).optional(),
    gain: Id.optional(),
  }),
]);

const Zone = z.strictObject({
  id: Id,
  name: Prose,
  description: Prose,
  /** Rows of `.` for floor and `#` for wall. */
  map: z.array(z.string().regex(/^[.#]+$/)).min(1),
  entities: z.array(Entity),
});

const Choice = z.strictObject({
  text: Prose,
  when: Condition.optional(),
  gain: z.array(Id).optional(),
  lose: z.array(Id).optional(),
  /** The id of the line that is spoken in answer to this choice. */
  next: Id,
});

/** A line is one speech by a character. A line with no choices closes the dialogue. */
const Line = z.strictObject({ text: Prose, choices: z.array(Choice).optional(), ending: Id.optional() });

export const World = z.strictObject({
  start: z.strictObject({ zone: Id, ...Cell.shape }),
  health: Points,
  unarmedDamage: Points,
  zones: z.array(Zone).min(1),
  /** What can be carried. Each id is also the flag for carrying it. */
  items: z.record(Id, z.strictObject({ name: Prose, description: Prose, damage: Points.optional() })),
  /** The flags that are not items. */
  facts: z.array(Id),
  lines: z.record(Id, Line),
  journal: z.array(z.strictObject({ when: Condition, text: Prose })),
  endings: z.record(Id, z.strictObject({ passed: z.boolean(), message: Prose })),
  hidden: z.record(Id, Prose),
});

export type World = z.infer<typeof World>;
export type Zone = z.infer<typeof Zone>;
export type Entity = z.infer<typeof Entity>;
export type EntityOf<Type extends Entity["type"]> = Extract<Entity, { type: Type }>;
export type Line = z.infer<typeof Line>;
export type Choice = z.infer<typeof Choice>;
export type Condition = z.infer<typeof Condition>;
export type Cell = z.infer<typeof Cell>;
