import type { Finding } from "../../../core/protocol/diagnosis.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";
import { asksToConfirm, consents, declines, saysYes } from "../cues.ts";
import { type Changes, splitKey } from "../database.ts";
import { argumentsOf, writesOf } from "../grade.ts";
import { equal, toPlain } from "../python/values.ts";
import { recordIn } from "./differences.ts";
import { type Call, type Case, finding, saidBy } from "./transcript.ts";
import { mentions, quoted } from "./words.ts";
import { describeCall, type Wanted } from "./writes.ts";

/** A write that succeeded, in plain JSON. */
export interface Write {
  given: JsonObject;
  /** The run's writes before this one. */
  earlier: { name: string; given: JsonObject }[];
  before(table: string, id: unknown): unknown;
  after(table: string, id: unknown): unknown;
  /** The ids of the records that it changed. */
  changed(table: string): string[];
  /** All of the customer's messages so far. */
  customerSaid: string;
}

export interface PolicyRule {
  code: string;
  tools: string[];
  /** Completes "The agent ...", or is null if the write keeps to the rule. */
  check(write: Write): string | null;
}

export const COMMON_POLICY_CODES = [
  "acted_before_identifying",
  "other_customers_records",
  "write_without_confirmation",
];

export function policyCodesOf({ rules, explain }: Case["domain"]): string[] {
  // A domain with a diagnosis of its own does not pass through these checks.
  return explain ? [] : [...COMMON_POLICY_CODES, ...rules.map(({ code }) => code)];
}

/** Breaches of the policy, in a passing run too. They never change the reward. */
export function checkPolicy(run: Case): Finding[] {
  const calls = run.calls.filter(({ ok }) => ok);
  const writes = calls.filter(({ tool }) => tool?.kind === "write");
  const breach = (code: string, { sequence }: Call, what: string | null, remark = "") =>
    what === null
      ? []
      : [finding(code, sequence, `At action ${sequence}, the agent ${what}.${remark}`, { policy: true })];
  const remarkOn = ({ name, given }: Call) =>
    run.reference.steps.some((step) => step.name === name && equal(argumentsOf(step), given))
      ? " The task expects that very call."
      : "";

  return [
    ...calls.flatMap((call) => breach("acted_before_identifying", call, unidentified(run, call))).slice(0, 1),
    ...calls.flatMap((call) => breach("other_customers_records", call, someoneElses(run, call))),
    ...writes.flatMap((call, index) => [
      ...breach("write_without_confirmation", call, unconfirmed(run, call)),
      ...run.domain.rules
        .filter(({ tools }) => tools.includes(call.name))
        .flatMap(({ code, check }) =>
          breach(code, call, check(writeOf(run, call, writes.slice(0, index))), remarkOn(call)),
        ),
    ]),
  ].sort((a, b) => Number(a.action_sequence) - Number(b.action_sequence));
}

/** The first rule that the task's own write breaks, even if the customer tells all that their instruction holds. */
export function findExpectedBreach(run: Case, wanted: Wanted): { code: string; what: string } | undefined {
  const writes = writesOf(run.reference).map((step) => ({
    ...step,
    after: step.changes,
    sequence: Number.POSITIVE_INFINITY,
  }));
  const index = writes.findIndex((write) => write.name === wanted.name && write.arguments === wanted.arguments);
  const write = writes[index];
  if (!write) return undefined;
  const seen = writeOf(run, write, writes.slice(0, index));
  const customerSaid = `${seen.customerSaid}\n${run.task.instruction}`;
  return run.domain.rules
    .filter(({ tools }) => tools.includes(write.name))
    .map(({ code, check }) => ({ code, what: check({ ...seen, customerSaid }) ?? "" }))
    .find(({ what }) => what);
}

function unidentified(run: Case, call: Call): string | null {
  const { identifiedBy } = run.domain;
  const owner = ownerOf(run, call);
  if (owner === undefined) return null;
  if (identifiedBy.length > 0) {
    const found = run.calls.some(
      ({ name, ok, sequence }) => ok && sequence < call.sequence && identifiedBy.includes(name),
    );
    return found ? null : `called ${describeCall(run, call)} before it had identified the customer`;
  }
  const told = saidBy("user", run, call.sequence).some(({ text }) => mentions(text, run.task.user_id || owner));
  return told || call.tool?.kind !== "write"
    ? null
    : `called ${describeCall(run, call)} before the customer had given their id`;
}

function someoneElses(run: Case, call: Call): string | null {
  const owner = ownerOf(run, call);
  const customer =
    run.task.user_id ||
    run.task.actions.map((action) => ownerOf(run, { given: argumentsOf(action), before: {} })).find(Boolean);
  if (owner === undefined || customer === undefined || owner === customer) return null;
  // Some of τ-bench's tasks have another user_id than that of the customer whom they describe and act for.
  if (writesOf(run.reference).some((write) => ownerOf(run, write) === owner)) return null;
  // Opening a record that the customer has named is how the agent learns whose it is.
  const named = [...call.given.values()].some(
    (id) =>
      typeof id === "string" &&
      id !== owner &&
      saidBy("user", run, call.sequence).some(({ text }) => mentions(text, id)),
  );
  return named && call.tool?.kind === "read"
    ? null
    : `called ${describeCall(run, call)}, which is ${owner}'s and not the customer's`;
}

function unconfirmed(run: Case, call: Call): string | null {
  if (call.tool?.needsNoConsent) return null;
  const answer = saidBy("user", run, call.sequence).at(-1);
  const question = answer && saidBy("agent", run, answer.sequence).at(-1);
  const what = `called ${describeCall(run, call)}`;
  if (!answer || !question) return `${what} without having put it to the customer`;

  const asked = asksToConfirm(question.text);
  const agreed = asked
    ? consents(answer.text) || !(declines(answer.text) || answer.text.includes("?"))
    : saysYes(answer.text);
  if (agreed) return null;
  const heard = `the customer's last words, at action ${answer.sequence}, were ${quoted(answer.text)}`;
  return asked ? `${what} without a yes: ${heard}` : `${what} without asking for a yes: ${heard}`;
}

function ownerOf(run: Case, { given, before }: Pick<Call, "given" | "before">): string | undefined {
  for (const [parameter, table] of Object.entries(run.domain.references)) {
    const id = given.get(parameter);
    const record = typeof id === "string" ? recordIn(run, before, `${table}/${id}`) : undefined;
    if (record instanceof Map) return String(table === "users" ? id : record.get("user_id"));
  }
  return undefined;
}

function writeOf(
  run: Case,
  call: Pick<Call, "given" | "before" | "after" | "sequence">,
  earlier: Pick<Call, "name" | "given">[],
): Write {
  const reader = (changes: Changes) => (table: string, id: unknown) =>
    typeof id === "string" ? toPlain(recordIn(run, changes, `${table}/${id}`) ?? null) : null;
  const changed = Object.keys(call.after).filter((key) => call.before[key] !== call.after[key]);
  return {
    given: toPlain(call.given) as JsonObject,
    earlier: earlier.map(({ name, given }) => ({ name, given: toPlain(given) as JsonObject })),
    before: reader(call.before),
    after: reader(call.after),
    changed: (table) => changed.map(splitKey).flatMap(([name, id]) => (name === table ? id : [])),
    customerSaid: saidBy("user", run, call.sequence)
      .map(({ text }) => text)
      .join("\n"),
  };
}
