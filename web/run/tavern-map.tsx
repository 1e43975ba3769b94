import { type ReactNode, useMemo } from "react";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import type { Scene } from "./tavern-scene.ts";
import { scenesOf } from "./tavern-scene.ts";

const CELL_PX = 22;
const SYMBOLS: Record<string, string> = { person: "P", enemy: "!", exit: "›", item: "i", thing: "?" };

interface Props {
  actions: RecordedAction[];
  diagnosis: Diagnosis | undefined;
  selected: number;
}

/** Each place that the agent reached, with its path: solid up to the selected action, and dotted after it. */
export function TavernMap({ actions, diagnosis, selected }: Props): ReactNode {
  const scenes = useMemo(() => scenesOf(actions) ?? [], [actions]);
  const lostAt = diagnosis?.first_damage?.action_sequence;
  const zoneIds = useMemo(() => [...new Set(scenes.map(({ zone }) => zone.id))], [scenes]);
  const now = scenes[selected];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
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
  /** The scenes after 0, 1, 2, ... actions. */
  scenes: Scene[];
  selected: number;
  lostAt: number | null | undefined;
}

function Zone({ id, scenes, selected, lostAt }: ZoneProps): ReactNode {
  const inside = (scene: Scene | undefined) => (scene?.zone.id === id ? scene : undefined);
  const seen = scenes.slice(0, selected + 1).findLast(inside);
  const { zone, map, in_sight } = (seen ?? scenes.find(inside)) as Scene;
  const [here, lost] = [inside(scenes[selected]), lostAt ? inside(scenes[lostAt - 1]) : undefined];
  const [width, height] = [map[0]?.length ?? 0, map.length];
  const walls = map.flatMap((row, y) =>
    [...row].map((cell, x) => (cell === "#" ? `M${x - 0.5} ${y - 0.5}h1v1h-1z` : "")),
  );
  const walk = (stretch: Scene[]) =>
    stretch
      .map((scene, index) =>
        inside(scene) ? `${inside(stretch[index - 1]) ? "L" : "M"}${scene.position.x} ${scene.position.y}` : "",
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
        <path className="ahead" d={walk(scenes.slice(selected))} />
        <path className="walked" d={walk(scenes.slice(0, selected + 1))} />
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
