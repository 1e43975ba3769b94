import type { ReactNode } from "react";
import type { Change } from "../../core/protocol/diagnosis.ts";
import type { Observation } from "../../core/protocol/run.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import { sceneOf } from "./tavern-scene.ts";

type Row = { what: string; before: string | null; after: string | null };

/** Shows what an action changed in the player's observation and, if the diagnosis records it, in the database. */
export function Changes({ action, changes }: { action: RecordedAction; changes: Change[] | undefined }): ReactNode {
  const [before, after] = [summarize(action.before_observation), summarize(action.after_observation)];
  const rows: Row[] = [
    ...(changes ?? []).map(({ table, id, field, ...values }) => ({
      what: `${table} ${id} ${field}`.trim(),
      ...values,
    })),
    ...Object.keys(after)
      .filter((what) => before[what] !== after[what])
      .map((what) => ({ what, before: before[what] ?? null, after: after[what] ?? null })),
  ];
  if (rows.length === 0) {
    const same = action.before_state_digest === action.after_state_digest;
    return (
      <span className="muted">
        {same ? "Nothing" : changes ? "Nothing in the database" : "Nothing that the player can see"}
      </span>
    );
  }
  return (
    <ul className="changes">
      {rows.map(({ what, before, after }) => (
        <li key={what}>
          <span className="muted">{what}</span> {before !== null && <del>{before}</del>}
          {before !== null && after !== null && " → "}
          {after !== null && <ins>{after}</ins>}
        </li>
      ))}
    </ul>
  );
}

function summarize(observation: Observation): Record<string, string> {
  const scene = sceneOf(observation);
  if (!scene) return { turn: typeof observation.turn === "string" ? observation.turn : "nobody" };
  const { zone, position, health, inventory, dialogue, fight } = scene;
  return {
    place: zone.name,
    position: `${position.x}, ${position.y}`,
    health: `${health.current} of ${health.max}`,
    carrying: inventory.join(", ") || "nothing",
    "talking to": dialogue?.target ?? "nobody",
    fighting: fight ? `${fight.target}, at health ${fight.health}` : "nobody",
  };
}
