import { timestamp } from "../protocol/fields.ts";
import type { Run } from "../protocol/run.ts";
import { type Gate, type Participant, type ParticipantRecord, STUDY, type Study } from "../protocol/study.ts";
import { VERSIONS } from "../protocol/versions.ts";
import { counted } from "../protocol/wording.ts";

const DAY_MS = 24 * 60 * 60_000;
const STEPS = { qualified_at: "qualification", consented_at: "consent", completed_at: "completion" } as const;
const KINDS = { initial: "initial run", rerun: "rerun" } as const;

/** A participant, with the end times of the runs that count in the study, oldest first. */
export interface Enrolled {
  record: ParticipantRecord;
  runEnds: Record<Run["episode_kind"], string[]>;
}

/** The ids of the first participants to become eligible, or null while there are too few to fill the cohort. */
export function pickCohort(enrolled: readonly Enrolled[]): string[] | null {
  const eligible = enrolled
    .flatMap((one) => (eligibleSince(one) ? [{ id: one.record.id, since: String(eligibleSince(one)) }] : []))
    .sort((a, b) => a.since.localeCompare(b.since));
  return eligible.length < STUDY.cohortSize ? null : eligible.slice(0, STUDY.cohortSize).map(({ id }) => id);
}

/** The gates are judged only on a cohort that has been fixed, by marking its members `in_cohort`. */
export function judgeStudy(enrolled: readonly Enrolled[], nowMs: number): Study {
  const cohort = enrolled.map(({ record }) => record).filter(({ in_cohort }) => in_cohort);
  const gates = cohort.length > 0 ? STUDY.gates.map((gate) => judgeGate(gate, cohort)) : null;
  return {
    schema_version: VERSIONS.study,
    verdict: verdictOf(gates),
    period: periodOf(enrolled, nowMs),
    eligible: enrolled.filter(eligibleSince).length,
    gates,
    participants: enrolled.map((one): Participant => {
      const runs = { initial: one.runEnds.initial.length, rerun: one.runEnds.rerun.length };
      return { ...one.record, runs, lacks: gates ? lacksForGates(one.record, gates) : lacksForCohort(one) };
    }),
  };
}

/** When the participant met the last requirement for the cohort. Null if one is unmet, or the participant withdrew. */
function eligibleSince({ record, runEnds }: Enrolled): string | null {
  const times = [
    ...keysOf(STEPS).map((step) => record[step]),
    ...keysOf(KINDS).map((kind) => runEnds[kind][STUDY.runsNeeded[kind] - 1]),
  ];
  return record.withdrawn_at || !times.every(Boolean) ? null : (times.sort().at(-1) ?? null);
}

function judgeGate({ outcome, needed }: Pick<Gate, "outcome" | "needed">, cohort: ParticipantRecord[]): Gate {
  const count = (answer: boolean | null) => cohort.filter((member) => member[outcome] === answer).length;
  const [yes, no, unknown] = [count(true), count(false), count(null)];
  const status = yes >= needed ? "met" : yes + unknown < needed ? "missed" : "undecided";
  return { outcome, needed, yes, no, unknown, status };
}

function verdictOf(gates: Gate[] | null): Study["verdict"] {
  if (gates?.some(({ status }) => status === "missed")) return "stop";
  return gates?.every(({ status }) => status === "met") ? "proceed" : "collecting";
}

function periodOf(enrolled: readonly Enrolled[], nowMs: number): Study["period"] {
  const [started_at] = enrolled.flatMap(({ record }) => record.consented_at ?? []).sort();
  if (!started_at) return null;
  const startedMs = Date.parse(started_at);
  const day = Math.max(0, Math.floor((nowMs - startedMs) / DAY_MS)) + 1;
  return { started_at, ends_at: timestamp(startedMs + STUDY.days * DAY_MS), day };
}

function lacksForCohort({ record, runEnds }: Enrolled): string[] {
  if (record.withdrawn_at) return [];
  const steps = keysOf(STEPS).flatMap((step) => (record[step] ? [] : STEPS[step]));
  const runs = keysOf(KINDS).flatMap((kind) => {
    const shortfall = STUDY.runsNeeded[kind] - runEnds[kind].length;
    return shortfall > 0 ? counted(shortfall, KINDS[kind]) : [];
  });
  return [...steps, ...runs];
}

function lacksForGates(record: ParticipantRecord, gates: Gate[]): string[] {
  if (!record.in_cohort || verdictOf(gates) !== "collecting") return [];
  return STUDY.gates
    .filter(({ outcome }, index) => gates[index]?.status === "undecided" && record[outcome] === null)
    .map(({ question }) => `an answer to "${question}"`);
}

function keysOf<T extends object>(table: T): (keyof T)[] {
  return Object.keys(table) as (keyof T)[];
}
