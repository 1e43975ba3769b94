import type { Breach } from "../../../core/diagnosis/goal.ts";
import { sentencesOf } from "../../../core/diagnosis/speech.ts";
import { saidBy } from "../../../core/diagnosis/transcript.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import { type Changes, recordAt, splitKey } from "../database.ts";
import type { TaskContext } from "../domain.ts";
import { type Reference, writesOf } from "../grade.ts";
import { toPlain } from "../python/values.ts";
import type { Call, ServiceCase } from "./case.ts";

// A domain's rules are run on the agent's writes, and on the reference's alike.

/** A write that succeeded, in plain JSON. */
export interface Write {
  given: JsonObject;
  /** The run's writes before this one. */
  earlier: { name: string; given: JsonObject }[];
  /** Those after it, for a rule that the order of two writes should not decide. */
  later: Write["earlier"];
  before(table: string, id: unknown): unknown;
  after(table: string, id: unknown): unknown;
  /** The ids of the records that it changed. */
  changed(table: string): string[];
  /** All of the customer's messages so far. */
  customerSaid: string;
}

export interface PolicyRule {
  code: string;
  /** What an agent that breaks it does, as the title of a fix. */
  title: string;
  aspect?: Breach["aspect"];
  tools: string[];
  /** Finds the sentence of a data set's policy that states the rule, to quote as evidence. */
  statedBy?: RegExp;
  /** Completes "The agent ...", or is null if the write keeps to the rule. */
  check(write: Write): string | BrokenCase | null;
}

/** A breach of a rule that a policy may state case by case, so that the rule's first sentence could be another case's. */
export interface BrokenCase {
  what: string;
  /** Finds this case's sentence. A policy that has none is quoted by the rule's own `statedBy`. */
  statedBy: RegExp;
  /** The search starts at this sentence, such as the one that opens a list. */
  from?: RegExp;
}

/** A rule sees this many writes on each side of its own, which keeps a long run's check linear. */
const MAX_NEIGHBOURS = 50;

type Judged = Pick<Call, "name" | "given" | "before" | "after">;
type Context = TaskContext & { policy: string };

const breachesByReference = new WeakMap<Reference, Map<string, Breach[]>>();

export function domainBreaches(run: ServiceCase, call: Call): Breach[] {
  if (!run.domain.rules.some(({ tools }) => tools.includes(call.name))) return [];
  const writes = run.calls.filter(({ ok, tool }) => ok && tool?.kind === "write");
  return breachesOf(run, call, writes, () => customerSaid(run, call.sequence));
}

/**
 * The rules that each write of a task's reference breaks, by the text of its arguments, even if the customer tells all
 * that their instruction holds.
 */
export function breachesOfReference(context: Context & { reference: Reference }): Map<string, Breach[]> {
  const known = breachesByReference.get(context.reference);
  if (known) return known;
  const writes = writesOf(context.reference).map((step) => ({ ...step, after: step.changes }));
  const said = () => context.task.instruction;
  const found = new Map(writes.map((write) => [write.arguments, breachesOf(context, write, writes, said)]));
  breachesByReference.set(context.reference, found);
  return found;
}

/** The rules that one of the reference's writes would break, on what the customer really said. */
export function breachesAsTold(run: ServiceCase, written: string): Breach[] {
  const writes = writesOf(run.reference).map((step) => ({ ...step, after: step.changes }));
  const write = writes.find((step) => step.arguments === written);
  return write ? breachesOf(run, write, writes, () => customerSaid(run)) : [];
}

function customerSaid(run: ServiceCase, before?: number): string {
  return saidBy("user", run, before)
    .map(({ text }) => text)
    .join("\n");
}

/** `writes` are all of the run's, `call` among them. */
export function breachesOf(context: Context, call: Judged, writes: Judged[], said: () => string): Breach[] {
  const reader = (changes: Changes) => (table: string, id: unknown) =>
    typeof id === "string" ? parseJsonObject(recordAt(context.tables, changes, `${table}/${id}`) ?? "") : null;
  const changed = Object.keys(call.after).filter((key) => call.before[key] !== call.after[key]);
  const position = writes.indexOf(call);
  const plain = (some: Judged[]) => some.map(({ name, given }) => ({ name, given: toPlain(given) as JsonObject }));
  const write: Write = {
    given: toPlain(call.given) as JsonObject,
    earlier: plain(writes.slice(Math.max(0, position - MAX_NEIGHBOURS), position)),
    later: plain(writes.slice(position + 1, position + 1 + MAX_NEIGHBOURS)),
    before: reader(call.before),
    after: reader(call.after),
    changed: (table) => changed.map(splitKey).flatMap(([name, id]) => (name === table ? id : [])),
    get customerSaid() {
      return said();
    },
  };
  return context.domain.rules.flatMap(({ code, title, aspect, tools, statedBy, check }) => {
    const broken = tools.includes(call.name) ? check(write) : null;
    if (broken === null) return [];
    const isCase = typeof broken !== "string";
    const ofCase = isCase ? clauseOf(context.policy, broken.statedBy, broken.from) : undefined;
    const clause = ofCase ?? (statedBy && clauseOf(context.policy, statedBy));
    return { code, title, aspect, what: isCase ? broken.what : broken, clause };
  });
}

/** The policy's first sentence that matches, at or after the one that `from` finds. */
export function clauseOf(policy: string, statedBy: RegExp, from?: RegExp): string | undefined {
  const sentences = sentencesOf(policy);
  const start = from ? sentences.findIndex((sentence) => from.test(sentence)) : 0;
  return start < 0 ? undefined : sentences.slice(start).find((sentence) => statedBy.test(sentence));
}
