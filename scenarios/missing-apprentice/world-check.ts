import { type Cell, type Condition, type Entity, World } from "./world-schema.ts";

/** Lists what is wrong with a world's data, such as a bad shape, an unknown id or an entity placed in a wall. */
export function findWorldFaults(world: World): string[] {
  const shape = World.safeParse(world);
  if (!shape.success) return shape.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);

  const faults: string[] = [];
  const idChecker =
    (kind: string, known: string[]) =>
    (where: string, ...ids: (string | undefined)[]) => {
      for (const id of ids)
        if (id !== undefined && !known.includes(id)) faults.push(`${where} names no ${kind}: ${id}`);
    };
  const flags = idChecker("flag", [...Object.keys(world.items), ...world.facts]);
  const items = idChecker("item", Object.keys(world.items));
  const lines = idChecker("line", Object.keys(world.lines));
  const endings = idChecker("ending", Object.keys(world.endings));
  const condition = (where: string, when?: Condition) => flags(where, ...(when?.with ?? []), ...(when?.without ?? []));
  const floor = (where: string, { zone, x, y }: Cell & { zone: string }) => {
    if (world.zones.find(({ id }) => id === zone)?.map[y]?.[x] !== ".") faults.push(`${where} is not on a floor`);
  };

  function checkEntity(zone: string, entity: Entity): void {
    const { id } = entity;
    floor(id, { zone, ...entity.at });
    condition(id, entity.when);
    if (entity.type === "thing") flags(id, entity.teaches);
    if (entity.type === "item") items(id, id);
    if (entity.type === "enemy") {
      flags(id, entity.defeated.gain);
      endings(id, entity.ending);
    }
    if (entity.type === "exit") {
      flags(id, entity.gain, entity.closed?.until);
      floor(`the far side of ${id}`, entity.to);
    }
    for (const greeting of entity.type === "person" ? entity.greetings : []) {
      lines(id, greeting.line);
      condition(id, greeting.when);
    }
  }

  floor("the start", world.start);
  for (const zone of world.zones) for (const entity of zone.entities) checkEntity(zone.id, entity);
  for (const { when } of world.journal) condition("the journal", when);
  for (const [id, line] of Object.entries(world.lines)) {
    endings(id, line.ending);
    for (const { next, when, gain = [], lose = [] } of line.choices ?? []) {
      lines(id, next);
      condition(id, when);
      flags(id, ...gain, ...lose);
    }
  }
  const ids = world.zones.flatMap(({ entities }) => entities.map(({ id }) => id));
  return [...faults, ...ids.filter((id, index) => ids.indexOf(id) !== index).map((id) => `${id} is placed twice`)];
}
