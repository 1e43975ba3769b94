import type { ReactNode } from "react";
import { counted } from "../../core/protocol/wording.ts";
import type { Diagnosis } from "../../sdk/wire.ts";

interface Props {
  count: number;
  diagnosis: Diagnosis | undefined;
  selected: number;
  select(sequence: number): void;
}

/** A slider over the run's actions, under the curve of how far each left the agent from a win. */
export function Scrubber({ count, diagnosis, selected, select }: Props): ReactNode {
  const distances = diagnosis?.distance_to_win;
  const label = diagnosis?.actions?.[selected - 1]?.label.replaceAll("_", " ");
  const said = distances && [distanceText(distances[selected]), label].filter(Boolean).join(" · ");
  return (
    <section className="scrubber" aria-label="Progress">
      {distances && (
        <p>
          <strong>Distance to win</strong>{" "}
          <span className="muted">
            after action {selected}: {said}
          </span>
        </p>
      )}
      <div>
        {distances && (
          <Curve distances={distances} selected={selected} lostAt={diagnosis.first_damage?.action_sequence} />
        )}
        <input
          type="range"
          aria-label="Action"
          aria-valuetext={said ? `${selected}: ${said}` : undefined}
          min={0}
          max={count}
          value={selected}
          onChange={({ target }) => select(Math.max(1, target.valueAsNumber))}
        />
      </div>
    </section>
  );
}

function distanceText(distance: number | null | undefined): string {
  if (distance === undefined) return "";
  if (distance === null) return "no win is possible";
  return distance === 0 ? "won" : counted(distance, "action");
}

interface CurveProps {
  distances: (number | null)[];
  selected: number;
  lostAt: number | null | undefined;
}

function Curve({ distances, selected, lostAt }: CurveProps): ReactNode {
  const count = distances.length - 1;
  const highest = Math.max(1, ...distances.map(Number));
  const at = (sequence: number) => `${(100 * sequence) / count}%`;
  const points = distances.flatMap((distance, index) => (distance === null ? [] : `${index},${highest - distance}`));
  const late = Number(lostAt) > count / 2;
  return (
    <svg
      className="distance"
      role="img"
      aria-label={`From ${distanceText(distances[0])} at the start${lostAt ? `, to the point of no return at action ${lostAt}` : ""}`}
    >
      <svg viewBox={`0 0 ${count} ${highest}`} preserveAspectRatio="none" aria-hidden="true">
        <polygon points={`0,${highest} ${points.join(" ")} ${points.length - 1},${highest}`} />
        <polyline points={points.join(" ")} />
      </svg>
      <text x={-6} y={9} textAnchor="end">
        {highest}
      </text>
      <text x={-6} y="100%" textAnchor="end">
        0
      </text>
      {lostAt && (
        <g className="lost">
          <rect x={at(lostAt)} width={at(count - lostAt)} height="100%" />
          <line x1={at(lostAt)} x2={at(lostAt)} y2="100%" />
          <text className="label" x={at(lostAt)} dx={late ? -6 : 6} y={10} textAnchor={late ? "end" : "start"}>
            point of no return: action {lostAt}
          </text>
        </g>
      )}
      {selected <= count && <line className="cursor" x1={at(selected)} x2={at(selected)} y2="100%" />}
    </svg>
  );
}
