import { type ReactNode, useMemo } from "react";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { type Scene, scenesOf } from "./tavern-scene.ts";

const CELL_PX = 22;
const SYMBOLS: Record<string, string> = { person: "P", enemy: "!", exit: "›", item: "i", thing: "?" };

interface Props {
  actions: RecordedAction[];
  diagnosis: Diagnosis | undefined;
  selected: number;
}

/** Draws each zone that the agent reached. Its path is solid up to the selected action, and dotted after it. */
export function TavernMap({ actions, diagnosis, selected }: Props): ReactNode {
  const scenes = useMemo(() => scenesOf(actions) ?? [], [actions]);
  const lostAt = diagnosis?.first_damage?.action_sequence;
  const zoneIds = useMemo(() => [...new Set(scenes.map(({ zone }) => zone.id))], [scenes]);
  const now = scenes[selected];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: keyboard users need to focus the pane to scroll it
    <section className="pane world stack" aria-label="Map" tabIndex={0}>
      <div className="zones">
        {zoneIds.map((id) => (
          <Zone key={id} id={id} scenes={scenes} selected={selected} lostAt={lostAt} />
        ))}
      </div>
      {now && (
        <p>
          Health {now.health.current} of {now.health.max} · carrying {now.inventory.join(", ") || "nothing"}
        </p>
      )}
      <p className="muted">
        ● the agent{lostAt && " · ◯ where it lost"}
        {Object.entries(SYMBOLS).map(([type, symbol]) => ` · ${symbol}\u00a0${type}`)}
      </p>
    </section>
  );
}

interface ZoneProps {
  id: string;
  /** `scenes[n]` is the scene after n actions. */
  scenes: Scene[];
  selected: number;
  lostAt: number | null | undefined;
}

function Zone({ id, scenes, selected, lostAt }: ZoneProps): ReactNode {
  const ifInZone = (scene: Scene | undefined) => (scene?.zone.id === id ? scene : undefined);
  const lastSeen = scenes.slice(0, selected + 1).findLast(ifInZone);
  const { zone, map, in_sight } = (lastSeen ?? scenes.find(ifInZone)) as Scene;
  const [here, lost] = [ifInZone(scenes[selected]), lostAt ? ifInZone(scenes[lostAt - 1]) : undefined];
  const [width, height] = [map[0]?.length ?? 0, map.length];
  const walls = map.flatMap((row, y) =>
    [...row].map((cell, x) => (cell === "#" ? `M${x - 0.5} ${y - 0.5}h1v1h-1z` : "")),
  );
  const pathThrough = (segment: Scene[]) =>
    segment
      .map((scene, index) =>
        ifInZone(scene) ? `${ifInZone(segment[index - 1]) ? "L" : "M"}${scene.position.x} ${scene.position.y}` : "",
      )
      .join("");

  return (
    <figure className={here ? "here" : undefined}>
      <figcaption>{zone.name}</figcaption>
      <svg
        width={width * CELL_PX}
        viewBox={`-0.5 -0.5 ${width} ${height}`}
        role="img"
        aria-label={here ? `The agent is here, at ${here.position.x}, ${here.position.y}` : "The agent is elsewhere"}
      >
        <path className="walls" d={walls.join("")} />
        <path className="ahead" d={pathThrough(scenes.slice(selected))} />
        <path className="walked" d={pathThrough(scenes.slice(0, selected + 1))} />
        {in_sight.map(({ id, type, name, position }) => (
          <text key={id} {...position}>
            <title>{name}</title>
            {SYMBOLS[type]}
          </text>
        ))}
        {lost && <circle className="lost" cx={lost.position.x} cy={lost.position.y} r={0.45} />}
        {here && <circle className="agent" cx={here.position.x} cy={here.position.y} r={0.28} />}
      </svg>
    </figure>
  );
}
