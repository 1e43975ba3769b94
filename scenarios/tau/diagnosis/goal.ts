import {
  type Change,
  type Fault,
  type Goal,
  MAX_FAULTS,
  type MadeChange,
  type WantedChange,
} from "../../../core/diagnosis/goal.ts";
import { leavesIn } from "../../../core/diagnosis/values.ts";
import { mentions } from "../../../core/diagnosis/words.ts";
import { sum } from "../../../core/protocol/figures.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import { type Changes, differingKeys, recordAt, recordIn } from "../database.ts";
import { argumentsOf, playReference, writesOf } from "../grade.ts";
import { type Dict, equal, toPlain } from "../python/values.ts";
import { advertised, callTool, isWrite } from "../tool.ts";
import { type Call, type Call as PlainCall, type ServiceCase, transferOf } from "./case.ts";
import { counts } from "./checks.ts";
import { netPaymentsOf } from "./harmless.ts";
import { someoneElses } from "./policy.ts";
import { breachesAsTold, breachesOfReference, domainBreaches } from "./rules.ts";
import { teamBreachesOfCall, teamBreachesOfStep } from "./team-rules.ts";
import { targetOf, type Wanted, type WriteFault } from "./writes.ts";

const MAX_VALUES_SOUGHT = 30;
const MOST = 0.7;
const ANY_TOPIC = /(?:)/;

/** Tells the detectors what the task wanted and what went otherwise, in terms that fit any domain. */
export function goalOf(run: ServiceCase, faults: WriteFault[]): Goal {
  const { task, domain, final } = run;
  const [made, undone] = [faults.filter((fault) => fault.made), faults.filter((fault) => !fault.made)];
  const described = [...made.slice(0, MAX_FAULTS), ...undone.slice(0, MAX_FAULTS)].map(({ wanted, made: call }) => ({
    wanted: wanted && wantedChange(run, wanted),
    made: call && madeChange(run, call, wanted?.name === call.name),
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
    opens: (call: PlainCall, target) => recordOf(run, (call as Call).given) === target || isShownIn(run, call, target),
    targetOf: (call: PlainCall) => recordOf(run, (call as Call).given),
  };
}

function change(run: ServiceCase, name: string, given: Dict): Omit<Change, "breaches"> {
  const { topic = ANY_TOPIC, schema } = run.domain.tools.find((tool) => tool.name === name) ?? {};
  // An optional argument that only one side gives is a difference too.
  const omitted = Object.entries(Object(schema?.properties)).flatMap(([parameter, about]) =>
    given.has(parameter) ? [] : [[parameter, Object(about).default ?? null]],
  );
  return {
    name,
    arguments: { ...(toPlain(given) as JsonObject), ...Object.fromEntries(omitted) },
    target: recordOf(run, given),
    topic,
  };
}

function madeChange(run: ServiceCase, call: Call, isExpected: boolean): MadeChange {
  const trespass = someoneElses(run, call);
  return {
    ...call,
    ...change(run, call.name, call.given),
    breaches: [
      ...(trespass
        ? [
            {
              code: "other_customers_records",
              title: "Changes the records of another customer",
              what: trespass,
              clause: undefined,
            },
          ]
        : []),
      ...teamBreachesOfCall(run, call, isExpected),
      ...domainBreaches(run, call),
    ],
    charged: chargedBy(run, call),
    hasRules: run.domain.rules.some(({ tools }) => tools.includes(call.name)),
  };
}

function chargedBy(run: ServiceCase, { before, after }: Call): number {
  const paidIn = (changes: Changes) =>
    sum(differingKeys(run, before, after).flatMap((key) => [...netPaymentsOf(recordIn(run, changes, key)).values()]));
  return Number((paidIn(after) - paidIn(before)).toFixed(2));
}

function wantedChange(run: ServiceCase, wanted: Wanted): WantedChange {
  const works = (changes: Changes) => callTool(run, changes, wanted.name, argumentsOf(wanted)).status === "ok";
  // A team's own tool cannot be tried, so the agent's own failed try has to show it.
  const barsIt = (call: Call) =>
    run.domain.outside
      ? run.calls.some(
          (later) =>
            later.sequence > call.sequence &&
            !later.ok &&
            later.name === wanted.name &&
            equal(later.given, wanted.given),
        )
      : works(call.before) && !works(call.after);
  const isExpected = ({ name, given }: Call) =>
    writesOf(run.reference).some((step) => step.name === name && targetOf(run, step.given) === targetOf(run, given));
  const lockedOutBy = run.calls.find(
    (call) =>
      call.before !== call.after &&
      call.name !== wanted.name &&
      targetOf(run, call.given) === targetOf(run, wanted.given) &&
      isExpected(call) &&
      barsIt(call),
  );
  const breaches = [
    ...teamBreachesOfStep(run, wanted.name, wanted.arguments),
    ...(breachesOfReference(run).get(wanted.arguments) ?? []),
  ];
  const [barredAsTold] = breaches.length > 0 ? [] : breachesAsTold(run, wanted.arguments);
  return { ...change(run, wanted.name, wanted.given), written: wanted.arguments, breaches, lockedOutBy, barredAsTold };
}

/** The record that a call is about, unless that is a customer's own. */
function recordOf(run: ServiceCase, given: Dict): string | undefined {
  const target = targetOf(run, given);
  const customer = run.domain.outside ? run.task.user_id : given.get("user_id");
  return target === customer ? undefined : target;
}

/** A team's own tool may return a record inside another, as a customer with their cards. Most of its values show that. */
function isShownIn({ domain, tables }: ServiceCase, { output }: PlainCall, id: string | undefined): boolean {
  if (!domain.outside || id === undefined || !output.includes(id)) return false;
  const record = [...tables.values()].find((records) => records.has(id))?.get(id);
  const values = leavesIn(parseJsonObject(record ?? "")).slice(0, MAX_VALUES_SOUGHT);
  return values.filter((value) => output.includes(String(value))).length > values.length * MOST;
}

function isKnowable({ domain, policy, task, tables, reference }: ServiceCase, value: string): boolean {
  // A built-in tool's words are all in its schema or the policy. A team's own may take free text.
  if (!domain.outside && !/\d/.test(value)) return true;
  if (domain.outside) {
    const outputs = task.actions.flatMap(({ name, result }) =>
      result && !isWrite(domain.tools, name) ? result.output : [],
    );
    if (mentions(JSON.stringify([policy, task.script, advertised(domain.tools), outputs]), value)) return true;
  }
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
