import type { Refusal } from "../../core/episode/scenario.ts";
import { echo, refusal } from "../../core/episode/tool-call.ts";
import { distance, inSight, type State, zoneOf } from "./state.ts";
import type { Entity, EntityOf } from "./world-schema.ts";

const TYPE_WITH_ARTICLE: Record<Entity["type"], string> = {
  person: "a person",
  enemy: "an enemy",
  exit: "an exit",
  item: "an item",
  thing: "a fixed thing",
};

/** Returns the target if it is in sight, of the right type and within one cell, and a refusal otherwise. */
export function reach<Type extends Entity["type"]>(
  state: State,
  target: string,
  type?: Type,
): { ok: true; entity: EntityOf<Type> } | Refusal {
  const visible = inSight(state);
  const entity = visible.find(({ id }) => id === target);
  if (!entity || (type && entity.type !== type)) {
    const options = visible.filter((other) => !type || other.type === type).map(({ id }) => id);
    const hint = options.length > 0 ? `Here you could name ${options.join(", ")}.` : "Nothing in sight here would do.";
    const details = { target: echo(target), options };
    return entity && type
      ? refusal(
          "target",
          "wrong_target_type",
          `${target} is ${TYPE_WITH_ARTICLE[entity.type]}, not ${TYPE_WITH_ARTICLE[type]}. ${hint}`,
          details,
        )
      : refusal(
          "target",
          "unknown_target",
          `There is no "${echo(target)}" in sight in zone ${zoneOf(state).id}. ${hint}`,
          details,
        );
  }

  const cells = distance(state, entity.at);
  if (cells > 1) {
    const message = `${target} is ${cells} cells away, at (${entity.at.x}, ${entity.at.y}). You are at (${state.x}, ${state.y}); move to within 1 cell.`;
    return refusal("geometry", "out_of_reach", message, { target, distance: cells, position: entity.at });
  }
  return { ok: true, entity: entity as EntityOf<Type> };
}
