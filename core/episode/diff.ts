import { diffArrays } from "diff";
import { describeAction } from "../protocol/action.ts";
import type { Finding } from "../protocol/diagnosis.ts";
import type { DiffRow, RunDiff } from "../protocol/diff.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Run } from "../protocol/run.ts";
import type { TraceEntry } from "../protocol/trace.ts";
import type { ReplayedAction } from "./capabilities.ts";
import { replay } from "./replay.ts";
import type { Scenario } from "./scenario.ts";

type Side = "run" | "other";
type Describe = (request: JsonObject) => string;
type Action = ReplayedAction<unknown>;

interface ComparedRun {
  side: Side;
  run: Run;
  actions: Action[];
  cause: Finding | null;
}

/**
 * Aligns two ended runs of one task on one build. The diagnosis decides which difference bears on the result, so a
 * harmless detour is not reported as the first difference.
 */
export function diffRuns(
  sides: Record<Side, { run: Run; trace: readonly TraceEntry[] }>,
  scenario: Scenario,
  diagnose: (run: Run, trace: readonly TraceEntry[], scenario: Scenario) => { cause: Finding | null },
): RunDiff {
  const { diagnostics } = scenario;
  const describe: Describe = (request) => describeAction(request, diagnostics?.actionParameters ?? []);
  const playedBy = (side: Side): ComparedRun => {
    const { run, trace } = sides[side];
    return { side, run, actions: replay(scenario, run, trace).actions, cause: diagnose(run, trace, scenario).cause };
  };
  const [run, other] = [playedBy("run"), playedBy("other")];
  const rows = align(
    run.actions,
    other.actions,
    diagnostics?.alignmentKey ?? (({ actor, call }) => `${actor} ${call?.name}`),
    describe,
  );
  if (run.run.outcome.passed === other.run.outcome.passed && run.cause?.code === other.cause?.code)
    return { rows, first_difference: null };

  const [first = null] = [divergenceOf(run, other, rows, describe), divergenceOf(other, run, rows, describe)]
    .filter((divergence) => divergence !== null)
    .sort((a, b) => a.row - b.row);
  return { rows, first_difference: first };
}

function align(run: Action[], other: Action[], keyOf: (action: Action) => string, describe: Describe): DiffRow[] {
  const rows: DiffRow[] = [];
  const queues = { run: run.values(), other: other.values() };
  const take = (side: Side): DiffRow[Side] => {
    const action = queues[side].next().value;
    return action
      ? { action_sequence: action.sequence, action: describe(shownRequest(action)), ok: action.response.ok }
      : null;
  };
  const push = (left: DiffRow[Side], right: DiffRow[Side], aligned: boolean) =>
    rows.push({ run: left, other: right, same: aligned && left?.action === right?.action && left?.ok === right?.ok });

  // What only one side did between two matches is set beside what only the other did.
  const unmatched = { run: 0, other: 0 };
  const flush = () => {
    while (unmatched.run > 0 || unmatched.other > 0)
      push(unmatched.run-- > 0 ? take("run") : null, unmatched.other-- > 0 ? take("other") : null, false);
    unmatched.run = unmatched.other = 0;
  };
  for (const { added, removed, count } of diffArrays(run.map(keyOf), other.map(keyOf))) {
    if (added || removed) unmatched[added ? "other" : "run"] += count;
    else {
      flush();
      for (let matched = 0; matched < count; matched++) push(take("run"), take("other"), true);
    }
  }
  flush();
  return rows;
}

/** Finds the row at which `loser` made the choice that explains its result, and `rival` did not. */
function divergenceOf(
  loser: ComparedRun,
  rival: ComparedRun,
  rows: DiffRow[],
  describe: Describe,
): RunDiff["first_difference"] {
  if (loser.run.outcome.passed) return null;
  const { cause } = loser;
  const at = (row: number, message: string) =>
    rows[row]
      ? {
          row,
          action_sequence: rows[row].run?.action_sequence ?? null,
          other_action_sequence: rows[row].other?.action_sequence ?? null,
          message,
        }
      : null;
  const rowOf = (sequence: number) => rows.findIndex((row) => row[loser.side]?.action_sequence === sequence);

  const missed = cause?.details.missed && describe(cause.details.missed);
  const taken = rows.findIndex((row) => row[rival.side]?.ok && row[rival.side]?.action === missed);
  if (cause && taken >= 0)
    return at(taken, `Only ${rival.run.id} did "${missed}". In ${loser.run.id}: ${cause.message}`);

  if (cause?.action_sequence && !cause.details.stopped) {
    const row = rowOf(cause.action_sequence);
    const instead = rows[row]?.same ? undefined : rows[row]?.[rival.side]?.action;
    return at(row, `In ${loser.run.id}: ${cause.message}${instead ? ` There, ${rival.run.id} did "${instead}".` : ""}`);
  }

  // The loser stopped early, so the difference is the rival's first action after the last one that they shared.
  const shared = rows.findLastIndex(({ same }) => same);
  const next = rows.findIndex((row, index) => index > shared && row[rival.side] !== null);
  const why = cause?.message ?? `It ended as ${loser.run.outcome.reason}.`;
  if (next >= 0) return at(next, `${loser.run.id} stopped where ${rival.run.id} went on. ${why}`);
  return at(rows.length - 1, `In ${loser.run.id}: ${why}`);
}

/** The request with its arguments parsed, so that it reads the same whether they came as an object or as text. */
function shownRequest({ call, request }: Action): JsonObject {
  return call && request.action === "call_tool" ? { ...request, arguments: call.arguments } : request;
}
