import { type ReactNode, use } from "react";
import { Link } from "wouter";
import type { Bisection } from "../../core/protocol/bisection.ts";
import {
  type BisectionPoint,
  bisectionFinding,
  bisectionSource,
  chanceText,
  dropPoint,
  wonText,
} from "../../core/protocol/bisection-wording.ts";
import { sum } from "../../core/protocol/figures.ts";
import { Table } from "../components/table.tsx";
import { ActionLink, ActionPath, showActions } from "./action-link.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

const NO_DROP: Record<string, string> = { cannot_win: "cannot win from the start", unclear: "no clear drop" };
/** Two numbers on the axis are at least this share of its width apart, which is enough on a phone. */
const TICK_GAP = 0.07;

interface Props {
  bisection: Bisection;
  actionCount: number;
  selected: number;
}

/** Shows the chance that the agent wins from each action at which the run was forked. */
export function BisectionCard({ bisection, actionCount, selected }: Props): ReactNode {
  const { result, points } = bisection;
  return (
    <section className="card stack" aria-label="Bisection">
      <h2>
        Chance of a win, by action <span className="badge mark">estimate</span> <UncheckedBadge />{" "}
        {NO_DROP[result] && <span className="badge unscored">{NO_DROP[result]}</span>}
      </h2>
      <p>{bisectionFinding(bisection)}</p>
      <Curve bisection={bisection} actionCount={actionCount} selected={selected} />
      <p className="muted">
        {bisectionSource(bisection)} A dot is the share of wins among the forks that began just before that action. It
        is larger where there were more, and its bar is the 95% interval.
        {result === "found" && " The level lines are the share on each side of the drop."}
      </p>
      <details>
        <summary>The figures</summary>
        <Table
          label="Chance of a win"
          rows={points}
          keyOf={({ action_sequence }) => action_sequence}
          columns={[
            ["Before", ({ action_sequence: at }) => (at > actionCount ? "Stopping" : <ActionLink sequence={at} />)],
            ["Won", wonText],
            ["Chance (95%)", chanceText],
          ]}
        />
      </details>
    </section>
  );
}

function Curve({ bisection, actionCount, selected }: Props): ReactNode {
  const pathTo = use(ActionPath);
  const { points, action_sequence, stopped } = bisection;
  const drop = dropPoint(bisection);
  // Each action has a column, and so does the agent's stopping if it was forked there.
  const columns = Math.max(actionCount, drop ?? 0, ...points.map((point) => point.action_sequence));
  const xOf = (sequence: number) => `${(100 * (sequence - 0.5)) / columns}%`;
  const yOf = (share: number) => `${100 * (1 - share)}%`;
  const before = points.filter((point) => point.action_sequence <= Number(drop));
  const after = points.slice(before.length);
  const mostTrials = Math.max(...points.map(({ trials }) => trials));
  const labelOnLeft = Number(drop) > columns / 2;
  const ticks = spacedOut([...(drop ? [drop] : []), ...points.map((point) => point.action_sequence)], columns);
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset cannot hold SVG shapes
    <svg className="distance chance" role="group" aria-label="Curve">
      {[0, 0.5, 1].map((share) => (
        <g key={share}>
          <line className="rule" x2="100%" y1={yOf(share)} y2={yOf(share)} />
          <text x={-8} y={yOf(share)} dy={4} textAnchor="end">
            {100 * share}%
          </text>
        </g>
      ))}
      {drop && (
        <g className="lost">
          <rect x={xOf(drop + 0.5)} width={xOf(columns - drop + 0.5)} height="100%" />
          <line x1={xOf(drop + 0.5)} x2={xOf(drop + 0.5)} y1={-22} y2="100%" />
          <text
            className="label"
            x={xOf(drop + 0.5)}
            dx={labelOnLeft ? -6 : 6}
            y={-12}
            textAnchor={labelOnLeft ? "end" : "start"}
          >
            {stopped ? "lost by stopping" : `lost at action ${action_sequence}`}
          </text>
        </g>
      )}
      {selected <= actionCount && <line className="cursor" x1={xOf(selected)} x2={xOf(selected)} y2="100%" />}
      {drop && (
        <g className="level">
          <line x2={xOf(drop + 0.5)} y1={yOf(shareWon(before))} y2={yOf(shareWon(before))} />
          {after.length > 0 && (
            <line x1={xOf(drop + 0.5)} x2="100%" y1={yOf(shareWon(after))} y2={yOf(shareWon(after))} />
          )}
        </g>
      )}
      {ticks.map((at) => (
        <text key={at} x={xOf(at)} y="100%" dy={18} textAnchor="middle">
          {at > actionCount ? "end" : at}
        </text>
      ))}
      {points.map((point) => {
        const at = point.action_sequence;
        const label = `Before ${at > actionCount ? "stopping" : `action ${at}`}: won ${wonText(point)}, a chance of ${chanceText(point)}`;
        return (
          <Link
            key={at}
            href={pathTo(Math.min(at, actionCount))}
            className="point"
            aria-label={label}
            onClick={showActions}
            replace
          >
            <title>{label}</title>
            <rect x={xOf(at - 0.5)} width={`${100 / columns}%`} height="100%" />
            <line x1={xOf(at)} x2={xOf(at)} y1={yOf(point.low)} y2={yOf(point.high)} />
            <circle cx={xOf(at)} cy={yOf(shareWon([point]))} r={1 + 4 * Math.sqrt(point.trials / mostTrials)} />
          </Link>
        );
      })}
    </svg>
  );
}

function shareWon(points: BisectionPoint[]): number {
  return sum(points.map(({ wins }) => wins)) / sum(points.map(({ trials }) => trials));
}

/** Drops each number that would be drawn too near one that comes earlier in `wanted`. */
function spacedOut(wanted: number[], columns: number): number[] {
  const kept: number[] = [];
  for (const at of wanted) if (kept.every((other) => Math.abs(at - other) >= TICK_GAP * columns)) kept.push(at);
  return kept;
}
