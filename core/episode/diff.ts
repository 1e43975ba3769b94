import { diffArrays } from "diff";
import { describeAction } from "../protocol/action.ts";
import { sameJson } from "../protocol/canonical-json.ts";
import type { Diagnosis } from "../protocol/diagnosis.ts";
import type { DiffRow, RunDiff } from "../protocol/diff.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Run } from "../protocol/run.ts";
import type { TraceEntry } from "../protocol/trace.ts";
import { counted } from "../protocol/wording.ts";
import type { ReplayedAction } from "./capabilities.ts";
import { replay } from "./replay.ts";
import type { Scenario } from "./scenario.ts";

type Side = "run" | "other";
type Describe = (request: JsonObject, chars?: number) => string;
type Action = ReplayedAction<unknown>;
type Diagnosed = Pick<Diagnosis, "cause" | "changes">;

interface ComparedRun extends Diagnosed {
  side: Side;
  run: Run;
  actions: Action[];
}

/**
 * Aligns two ended runs of one task on one build. The diagnosis decides which difference bears on the result, so a
 * harmless detour is not reported as the first difference.
 */
export function diffRuns(
  sides: Record<Side, { run: Run; trace: readonly TraceEntry[] }>,
  scenario: Scenario,
  diagnose: (run: Run, trace: readonly TraceEntry[], scenario: Scenario) => Diagnosed,
): RunDiff {
  const { diagnostics } = scenario;
  const describe: Describe = (request, chars) => describeAction(request, diagnostics?.actionParameters ?? [], chars);
  const playedBy = (side: Side): ComparedRun => {
    const { run, trace } = sides[side];
    const { cause, changes } = diagnose(run, trace, scenario);
    return { side, run, actions: replay(scenario, run, trace).actions, cause, changes };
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
  const take = (side: Side) => queues[side].next().value;
  const cell = (action: Action | undefined): DiffRow[Side] =>
    action
      ? { action_sequence: action.sequence, action: describe(shownRequest(action)), ok: action.response.ok }
      : null;
  const push = (left: Action | undefined, right: Action | undefined, aligned: boolean) =>
    rows.push({ run: cell(left), other: cell(right), same: aligned && isSame(left, right, describe) });

  // What only one side did between two matches is set beside what only the other did.
  const unmatched = { run: 0, other: 0 };
  const flush = () => {
    while (unmatched.run > 0 || unmatched.other > 0)
      push(unmatched.run-- > 0 ? take("run") : undefined, unmatched.other-- > 0 ? take("other") : undefined, false);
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

/** Compares the whole of two actions, since a row shows only how each begins. */
function isSame(one: Action | undefined, other: Action | undefined, describe: Describe): boolean {
  if (!one || !other || one.actor !== other.actor || one.response.ok !== other.response.ok) return false;
  // The order of a call's arguments changes how it reads, but not what it does.
  if (one.call && other.call && sameJson(one.call, other.call)) return true;
  return describe(shownRequest(one), Infinity) === describe(shownRequest(other), Infinity);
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
  const rowOf = ({ side }: ComparedRun, sequence: number) =>
    rows.findIndex((row) => row[side]?.action_sequence === sequence);
  const why = cause?.message ?? `It ended as ${loser.run.outcome.reason}.`;
  const onlyRivalDid = (row: number) =>
    at(row, `Only ${rival.run.id} did "${rows[row]?.[rival.side]?.action}". In ${loser.run.id}: ${why}`);

  const missed = cause?.details.missed && describe(cause.details.missed);
  const taken = rows.findIndex((row) => row[rival.side]?.ok && row[rival.side]?.action === missed);
  if (taken >= 0) return onlyRivalDid(taken);

  if (cause?.action_sequence && !cause.details.stopped) {
    const row = rowOf(loser, cause.action_sequence);
    const beside = rows[row]?.same ? null : rows[row]?.[rival.side];
    // A row may set the agent's action beside the customer's, which is not what the other agent did instead.
    const isInstead =
      beside && rival.actions[beside.action_sequence - 1]?.actor === loser.actions[cause.action_sequence - 1]?.actor;
    return at(row, `In ${loser.run.id}: ${why}${isInstead ? ` There, ${rival.run.id} did "${beside.action}".` : ""}`);
  }

  // No one action is to blame, so the difference is in what the loser left undone.
  const write = rival.run.outcome.passed && firstWriteOnlyBy(rival, loser, describe);
  if (write) return onlyRivalDid(rowOf(rival, write.sequence));

  const shared = rows.findLastIndex(({ same }) => same);
  const next = rows.findIndex((row, index) => index > shared && row[rival.side] !== null);
  if (next < 0) return at(rows.length - 1, `In ${loser.run.id}: ${why}`);
  // A run that never finished may still have gone on for long, so only the rows can say that it stopped here.
  const remaining = ({ side }: ComparedRun) => rows.slice(next).filter((row) => row[side] !== null).length;
  if (remaining(loser) === 0) return at(next, `${loser.run.id} stopped where ${rival.run.id} went on. ${why}`);
  const lengths = `${loser.run.id} took ${counted(remaining(loser), "more action")} and ${rival.run.id} took ${remaining(rival)}`;
  return at(next, `From where they part, ${lengths}. In ${loser.run.id}: ${why}`);
}

/** The first action that changed a record in `writer`, and that `other` never took. */
function firstWriteOnlyBy(writer: ComparedRun, other: ComparedRun, describe: Describe): Action | undefined {
  const writes = new Set(writer.changes?.map(({ action_sequence }) => action_sequence));
  return writer.actions.find(
    (action) => writes.has(action.sequence) && !other.actions.some((own) => isSame(action, own, describe)),
  );
}

/** The request with its arguments parsed, so that it reads the same whether they came as an object or as text. */
function shownRequest({ call, request }: Action): JsonObject {
  return call && request.action === "call_tool" ? { ...request, arguments: call.arguments } : request;
}
