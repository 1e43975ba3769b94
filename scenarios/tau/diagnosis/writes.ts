import { type Changes, differingKeys } from "../database.ts";
import { argumentsOf, writesOf } from "../grade.ts";
import type { Dict } from "../python/values.ts";
import { callTool } from "../tool.ts";
import type { Call, ServiceCase } from "./case.ts";
import { mismatches } from "./differences.ts";

export interface Wanted {
  name: string;
  /** As JSON text, and parsed. */
  arguments: string;
  given: Dict;
}

/** A write of the reference's and one of the agent's that belong together, or one that stands alone. */
export type WriteFault =
  { wanted: Wanted; made: Call } | { wanted: Wanted; made?: undefined } | { wanted?: undefined; made: Call };

/** Pairs the agent's writes with the reference's, and returns those that account for a difference at the end. */
export function findWriteFaults(run: ServiceCase): WriteFault[] {
  const { tables, reference, final } = run;
  const differing = differingKeys(tables, reference.changes, final.changes);
  const matters = (before: Changes, after: Changes) => differing.some((key) => before[key] !== after[key]);

  const wanted = new Set(writesOf(reference).map((step) => ({ ...step, matters: matters(step.before, step.changes) })));
  const made = new Set(run.calls.filter(({ before, after }) => before !== after));

  const sameEffect = (step: Wanted, call: Call) => {
    const { changes } = callTool(run, call.before, step.name, argumentsOf(step));
    return differingKeys(tables, changes, call.after).length === 0;
  };
  const sameRecord = (step: Wanted, call: Call) => targetOf(run, step.given) === targetOf(run, call.given);
  const pair = (fits: (step: Wanted, call: Call) => boolean) => {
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
