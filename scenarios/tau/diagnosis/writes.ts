import type { CallDifference } from "../../../core/protocol/diagnosis.ts";
import { type Changes, differingKeys } from "../database.ts";
import { argumentsOf, type ReferenceStep, writesOf } from "../grade.ts";
import { type Dict, equal } from "../python/values.ts";
import { callTool } from "../tool.ts";
import type { Call, ServiceCase } from "./case.ts";
import { mismatches } from "./differences.ts";

export interface Wanted {
  name: string;
  /** As JSON text, and parsed. */
  arguments: string;
  given: Dict;
}

type Step = Wanted & ReferenceStep;

/** A write of the reference's and one of the agent's that belong together, or one that stands alone. */
export type WriteFault =
  { wanted: Wanted; made: Call } | { wanted: Wanted; made?: undefined } | { wanted?: undefined; made: Call };

/** Pairs the agent's writes with the reference's, and returns those that account for a difference at the end. */
export function findWriteFaults(run: ServiceCase): WriteFault[] {
  const { reference, final } = run;
  const differing = differingKeys(run, reference.changes, final.changes);
  const matters = (before: Changes, after: Changes) => differing.some((key) => before[key] !== after[key]);

  const wanted = new Set(writesOf(reference).map((step) => ({ ...step, matters: matters(step.before, step.changes) })));
  const made = new Set(run.calls.filter(({ before, after }) => before !== after));

  const sameEffect = (step: Step, call: Call) => {
    if (run.domain.outside) return equal(step.given, call.given) || changedAlike(run, step, call);
    const { changes } = callTool(run, call.before, step.name, argumentsOf(step));
    return differingKeys(run, changes, call.after).length === 0;
  };
  const sameRecord = (step: Wanted, call: Call) => targetOf(run, step.given) === targetOf(run, call.given);
  const pair = (fits: (step: Step, call: Call) => boolean) => {
    const candidates = [...wanted].flatMap((step) =>
      [...made].filter((call) => fits(step, call)).map((call) => ({ wanted: step, made: call })),
    );
    const distance = (candidate: { wanted: Wanted; made: Call }) =>
      mismatches(candidate.wanted.given, candidate.made.given).length;
    return candidates
      .sort((a, b) => distance(a) - distance(b))
      .filter(
        (candidate) => made.has(candidate.made) && wanted.delete(candidate.wanted) && made.delete(candidate.made),
      );
  };

  pair((step, call) => step.name === call.name && sameEffect(step, call));
  const paired = [
    ...pair((step, call) => step.name === call.name && sameRecord(step, call)),
    ...pair(sameRecord),
    ...pair((step, call) => step.name === call.name),
  ];
  const byAgent: WriteFault[] = [
    ...paired.filter((fault) => fault.wanted.matters || matters(fault.made.before, fault.made.after)),
    ...[...made].filter(({ before, after }) => matters(before, after)).map((call) => ({ made: call })),
  ];
  return [
    ...byAgent.sort((a, b) => Number(a.made?.sequence) - Number(b.made?.sequence)),
    ...[...wanted].filter((step) => step.matters).map((step) => ({ wanted: step })),
  ];
}

export function asCallDifference({ wanted, made }: WriteFault): CallDifference {
  return {
    action_sequence: made?.sequence ?? null,
    expected: wanted ? { name: wanted.name, arguments: wanted.arguments } : null,
  };
}

/** Whether a call changed the records that a step of the reference did, and left each of them the same. */
function changedAlike(run: ServiceCase, step: ReferenceStep, call: Call): boolean {
  const [byStep, byCall] = [differingKeys(run, step.before, step.changes), differingKeys(run, call.before, call.after)];
  const differing = differingKeys(run, step.changes, call.after);
  return byStep.join() === byCall.join() && !byStep.some((key) => differing.includes(key));
}

/** The id of the record that a call is about. */
export function targetOf({ domain }: ServiceCase, given: Dict): string | undefined {
  return Object.keys(domain.references)
    .map((parameter) => given.get(parameter))
    .find((id) => typeof id === "string");
}

/** Such as "cancel_reservation on QK4T7A". */
export function describeCall(run: ServiceCase, { name, given }: Pick<Call, "name" | "given">): string {
  const target = targetOf(run, given);
  return target ? `${name} on ${target}` : name;
}
