import type { ReactNode } from "react";
import { counted } from "../../core/protocol/wording.ts";
import type { Diagnosis } from "../../sdk/wire.ts";

interface Props {
  count: number;
  diagnosis: Diagnosis | undefined;
  selected: number;
  select(sequence: number): void;
}

/** A slider that selects an action. It lies over a curve of the agent's distance from a win after each action. */
export function Scrubber({ count, diagnosis, selected, select }: Props): ReactNode {
  const distances = diagnosis?.distance_to_win;
  const label = diagnosis?.actions?.[selected - 1]?.label.replaceAll("_", " ");
  const statusText = distances && [distanceText(distances[selected]), label].filter(Boolean).join(" · ");
  return (
    <section className="scrubber" aria-label="Progress">
      {distances && (
        <p>
          <strong>Distance to win</strong>{" "}
          <span className="muted">
            after action {selected}: {statusText}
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
          aria-valuetext={statusText ? `${selected}: ${statusText}` : undefined}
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
  const xOf = (sequence: number) => `${(100 * sequence) / count}%`;
  const points = distances.flatMap((distance, index) => (distance === null ? [] : `${index},${highest - distance}`));
  const labelOnLeft = Number(lostAt) > count / 2;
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
          <rect x={xOf(lostAt)} width={xOf(count - lostAt)} height="100%" />
          <line x1={xOf(lostAt)} x2={xOf(lostAt)} y2="100%" />
          <text
            className="label"
            x={xOf(lostAt)}
            dx={labelOnLeft ? -6 : 6}
            y={10}
            textAnchor={labelOnLeft ? "end" : "start"}
          >
            point of no return: action {lostAt}
          </text>
        </g>
      )}
      {selected <= count && <line className="cursor" x1={xOf(selected)} x2={xOf(selected)} y2="100%" />}
    </svg>
  );
}
