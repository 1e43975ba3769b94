import {
  type Change,
  type Fault,
  type Goal,
  MAX_FAULTS,
  type MadeChange,
  type WantedChange,
} from "../../../core/diagnosis/goal.ts";
import { mentions } from "../../../core/diagnosis/words.ts";
import { sum } from "../../../core/protocol/figures.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";
import { type Changes, differingKeys, recordAt } from "../database.ts";
import { argumentsOf, playReference, writesOf } from "../grade.ts";
import { type Dict, toPlain } from "../python/values.ts";
import { callTool, isWrite } from "../tool.ts";
import { type Call, type Call as PlainCall, type ServiceCase, transferOf } from "./case.ts";
import { counts } from "./checks.ts";
import { recordIn } from "./differences.ts";
import { netPaymentsOf } from "./harmless.ts";
import { someoneElses } from "./policy.ts";
import { breachesAsTold, breachesOfCall, breachesOfReference } from "./rules.ts";
import { targetOf, type Wanted, type WriteFault } from "./writes.ts";

const ANY_TOPIC = /(?:)/;

/** Tells the detectors what the task wanted and what went otherwise, in terms that fit any domain. */
export function goalOf(run: ServiceCase, faults: WriteFault[]): Goal {
  const { task, domain, final } = run;
  const [made, undone] = [faults.filter((fault) => fault.made), faults.filter((fault) => !fault.made)];
  const described = [...made.slice(0, MAX_FAULTS), ...undone.slice(0, MAX_FAULTS)].map(({ wanted, made: call }) => ({
    wanted: wanted && wantedChange(run, wanted),
    made: call && madeChange(run, call),
  }));
  const lookups = faults.length > 0 ? playReference(run, { withLookups: true }).steps.map(({ output }) => output) : [];
  return {
    instruction: task.instruction,
    faults: described as Fault[],
    missingAnswers: counts(run, "COMMUNICATE")
      ? task.outputs.filter((_, index) => !final.given[index]).slice(0, MAX_FAULTS)
      : [],
    expectsChanges: writesOf(run.reference).length > 0,
    customerId: task.user_id,
    transfer: transferOf(run),
    customerLeft: run.outcome.reason === "user_stop",
    records: [...lookups, recordAt(run.tables, {}, `users/${task.user_id}`) ?? ""],
    isKnowable: (value) => isKnowable(run, value),
    isLookup: ({ name }) => !isWrite(domain.tools, name),
    targetOf: (call: PlainCall) => recordOf(run, (call as Call).given),
  };
}

function change(run: ServiceCase, name: string, given: Dict): Omit<Change, "breaches"> {
  const topic = run.domain.tools.find((tool) => tool.name === name)?.topic ?? ANY_TOPIC;
  return { name, arguments: toPlain(given) as JsonObject, target: recordOf(run, given), topic };
}

function madeChange(run: ServiceCase, call: Call): MadeChange {
  const trespass = someoneElses(run, call);
  return {
    ...call,
    ...change(run, call.name, call.given),
    breaches: [
      ...(trespass ? [{ code: "other_customers_records", what: trespass, clause: undefined }] : []),
      ...breachesOfCall(run, call),
    ],
    charged: chargedBy(run, call),
    hasRules: run.domain.rules.some(({ tools }) => tools.includes(call.name)),
  };
}

function chargedBy(run: ServiceCase, { before, after }: Call): number {
  const paidIn = (changes: Changes) =>
    sum(
      differingKeys(run.tables, before, after).flatMap((key) => [
        ...netPaymentsOf(recordIn(run, changes, key)).values(),
      ]),
    );
  return Number((paidIn(after) - paidIn(before)).toFixed(2));
}

function wantedChange(run: ServiceCase, wanted: Wanted): WantedChange {
  const works = (changes: Changes) => callTool(run, changes, wanted.name, argumentsOf(wanted)).status === "ok";
  const isExpected = ({ name, given }: Call) =>
    writesOf(run.reference).some((step) => step.name === name && targetOf(run, step.given) === targetOf(run, given));
  const lockedOutBy = run.calls.find(
    (call) =>
      call.before !== call.after &&
      call.name !== wanted.name &&
      targetOf(run, call.given) === targetOf(run, wanted.given) &&
      isExpected(call) &&
      works(call.before) &&
      !works(call.after),
  );
  const breaches = breachesOfReference(run).get(wanted.arguments) ?? [];
  const [barredAsTold] = breaches.length > 0 ? [] : breachesAsTold(run, wanted.arguments);
  return { ...change(run, wanted.name, wanted.given), written: wanted.arguments, breaches, lockedOutBy, barredAsTold };
}

/** The record that a call is about, unless that is a customer's own. */
function recordOf(run: ServiceCase, given: Dict): string | undefined {
  const target = targetOf(run, given);
  return target === given.get("user_id") ? undefined : target;
}

function isKnowable({ task, tables, reference }: ServiceCase, value: string): boolean {
  const isOthers = (table: string, id: string, text: string) =>
    (table === "users" ? id : (/"user_id": "([^"]*)"/.exec(text)?.[1] ?? task.user_id)) !== task.user_id;
  if (mentions(task.instruction, value)) return true;
  // Such as the id that a booking gets.
  if (Object.keys(reference.changes).some((key) => key.endsWith(`/${value}`))) return true;
  for (const [table, records] of tables) {
    for (const [id, text] of records) if (text.includes(value) && !isOthers(table, id, text)) return true;
  }
  return false;
}
