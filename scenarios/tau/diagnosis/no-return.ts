import type { Finding } from "../../../core/protocol/diagnosis.ts";
import { type Changes, differingKeys, recordIn } from "../database.ts";
import { argumentsOf, writesOf } from "../grade.ts";
import type { Dict, Value } from "../python/values.ts";
import { callTool } from "../tool.ts";
import { type Call, finding, type ServiceCase } from "./case.ts";
import { describeCall, type WriteFault } from "./writes.ts";

/** Each write that is tried costs a replay of the reference. A run with more has its later ones go untried. */
const MAX_WRITES_TRIED = 40;

/**
 * The first write after which the rest of the reference never again gives the expected database. A write that the same
 * tool can take back, as with an address, is not one.
 */
export function findPointOfNoReturn(run: ServiceCase, faults: WriteFault[]): Finding | null {
  if (run.domain.outside) return findLastingDamage(run, faults);
  const writes = run.calls.filter(({ before, after }) => before !== after);
  if (writes.length > MAX_WRITES_TRIED) return null;
  const lastSafe = writes.findLastIndex(({ after }) => canStillWin(run, after));
  const undone: Call[] = [];
  const fatal = writes.slice(lastSafe + 1).find((call) => {
    undone.unshift(call);
    const restored = undone.reduce((changes, made) => takeBack(run, changes, made), call.after);
    return restored === call.after || !canStillWin(run, restored);
  });
  if (!fatal) return null;

  const message = `After action ${fatal.sequence}, ${describeCall(run, fatal)}, the rest of the task's reference no longer gives the expected database.`;
  return finding(codeOf(fatal, faults), fatal.sequence, message, { basis: "proved", tool: fatal.name });
}

/** A team's own tools cannot be tried from other states, so nothing is proved. This is the first wrong write that stayed. */
function findLastingDamage(run: ServiceCase, faults: WriteFault[]): Finding | null {
  const made = faults[0]?.made;
  if (!made) return null;
  const message = `Action ${made.sequence}, ${describeCall(run, made)}, is the first wrong change that was never put right.`;
  return finding(codeOf(made, faults), made.sequence, message, { tool: made.name });
}

function codeOf(fatal: Call, faults: WriteFault[]): string {
  const fault = faults.find(({ made }) => made === fatal);
  if (!fault) return "wrong_order";
  if (!fault.wanted) return "extra_write";
  return fault.wanted.name === fatal.name ? "wrong_argument" : "wrong_tool";
}

/** Replays the reference from a state: its steps on the records that are not yet right, with and without those already made. */
function canStillWin(run: ServiceCase, from: Changes): boolean {
  const { reference } = run;
  const steps = writesOf(reference);
  const wrongKeys = differingKeys(run, reference.changes, from);
  const pending = steps.filter(({ before, changes }) => wrongKeys.some((key) => before[key] !== changes[key]));
  const wins = (plan: typeof steps) => {
    const end = plan.reduce((changes, step) => callTool(run, changes, step.name, argumentsOf(step)).changes, from);
    return differingKeys(run, reference.changes, end).length === 0;
  };
  // A record that no step touches cannot be put right.
  if (!wrongKeys.every((key) => pending.some(({ before, changes }) => before[key] !== changes[key]))) return false;
  if (wins(pending)) return true;
  const rest = pending.filter((step) => !run.calls.some((call) => isMadeBy(run, from, call, step)));
  return rest.length < pending.length && wins(rest);
}

/** Whether a call up to the state `until` had just the effect of a step of the reference. */
function isMadeBy(run: ServiceCase, until: Changes, call: Call, step: { name: string; arguments: string }): boolean {
  const last = run.calls.find(({ after }) => after === until)?.sequence ?? run.last ?? 0;
  if (call.name !== step.name || call.before === call.after || call.sequence > last) return false;
  return differingKeys(run, callTool(run, call.before, step.name, argumentsOf(step)).changes, call.after).length === 0;
}

/** Calls a write's tool again, with each argument as the changed record had it before. */
function takeBack(run: ServiceCase, changes: Changes, { name, given, before, after }: Call): Changes {
  const old = differingKeys(run, before, after).map((key) => recordIn(run, before, key));
  const restored: Dict = new Map([...given].map(([parameter, value]) => [parameter, fieldIn(old, parameter) ?? value]));
  const result = callTool(run, changes, name, restored).changes;
  return differingKeys(run, before, result).length < differingKeys(run, before, changes).length ? result : changes;
}

function fieldIn(records: (Value | undefined)[], name: string): Value | undefined {
  const dicts = records.filter((record) => record instanceof Map);
  if (dicts.length === 0) return undefined;
  return (
    dicts.find((dict) => dict.has(name))?.get(name) ??
    fieldIn(
      dicts.flatMap((dict) => [...dict.values()]),
      name,
    )
  );
}
