import type { Finding } from "../../../core/protocol/diagnosis.ts";
import { dumps } from "../python/json.ts";
import type { Dict, Value } from "../python/values.ts";
import { type Mismatch, mismatches, pathText } from "./differences.ts";
import { type Call, type Case, finding, type Message, saidBy } from "./transcript.ts";
import { mentions, quoted, shown } from "./words.ts";
import { describeCall, type Wanted } from "./writes.ts";

const PAYMENT_ID = /^(gift_card|credit_card|certificate|paypal)_/;
const PAYMENT_WORDS = /card|certificate|paypal|visa|payment method|\bpay\b/i;

/** Which argument of a write was wrong. Then, if the trace shows it, the earlier action at which that was settled. */
export function explainWrongArgument(
  run: Case,
  wanted: Wanted,
  made: Call,
): { fault: Finding; origin: Finding | null } {
  const { path, expected, actual } = firstMismatch(wanted.given, made);
  const argument = pathText(path);
  const [right, wrong] = [nameIn(expected), nameIn(actual)];
  const shownAt =
    right === null
      ? undefined
      : run.calls.find(
          (call) => call.sequence < made.sequence && call.tool?.kind === "read" && mentions(call.output, right),
        );
  const toldAt = firstMention(saidBy("user", run, made.sequence), right);

  const details = {
    fault_type: "used_wrong_tool_argument",
    tool: made.name,
    argument,
    expected: shown(expected),
    actual: shown(actual),
    shown_at: (toldAt ?? shownAt)?.sequence,
  };
  const what = `${describeCall(run, made)} had ${argument} ${shown(actual)}, where the task expects ${shown(expected)}`;
  const source = toldAt
    ? ` The customer had given that at action ${toldAt.sequence}.`
    : shownAt
      ? ` ${shownAt.name} had shown that at action ${shownAt.sequence}.`
      : "";
  const fault = finding("wrong_argument", made.sequence, `At action ${made.sequence}, ${what}.${source}`, details);
  const because = (code: string, at: number, why: string, owner: Finding["owner"] = "agent") =>
    finding(code, at, `${why} So at action ${made.sequence}, ${what}.`, { ...details, owner });

  /** Nobody says a payment method's id. They say "my gift card". */
  function paymentOrigin(wantedKind: string, usedKind: string): Finding | null {
    const said = saidBy("user", run, made.sequence).findLast(({ text }) => PAYMENT_WORDS.test(text));
    if (!said)
      return because(
        "payment_not_asked",
        made.sequence,
        "The agent chose how to pay without the customer having said.",
      );
    if (!PAYMENT_WORDS.test(run.task.instruction)) {
      const why = `The instruction does not say how to pay, and at action ${said.sequence} the customer said ${quoted(said.text)}.`;
      return because("task_underspecified", said.sequence, why, "task");
    }
    if (wantedKind === usedKind || mentions(said.text, wantedKind) || !mentions(said.text, usedKind)) return null;
    const proposal = saidBy("agent", run, said.sequence).at(-1);
    if (proposal && mentions(proposal.text, usedKind)) {
      const why = `At action ${proposal.sequence}, the agent proposed the ${usedKind}, and the customer went along.`;
      return mentions(proposal.text, wantedKind) ? null : because("wrong_option_offered", proposal.sequence, why);
    }
    const why = `At action ${said.sequence}, the customer asked for the ${usedKind}, which their instruction does not: ${quoted(said.text)}.`;
    return mentions(run.task.instruction, usedKind) ? null : because("user_misled", said.sequence, why, "user");
  }

  function origin(): Finding | null {
    const [wantedKind, usedKind] = [right, wrong].map((id) => PAYMENT_ID.exec(id ?? "")?.[1]?.replace("_", " "));
    if (wantedKind || usedKind) return wantedKind && usedKind ? paymentOrigin(wantedKind, usedKind) : null;

    const [asked, offered] = (["user", "agent"] as const).map((actor) =>
      firstMention(saidBy(actor, run, made.sequence), wrong),
    );
    const offeredRight = firstMention(saidBy("agent", run, made.sequence), right);
    const looked = run.calls.find(
      (call) => call.sequence < made.sequence && wrong !== null && mentions(call.output, wrong),
    );
    const unsupported = asked && wrong !== null && !toldAt && !mentions(run.task.instruction, wrong);
    if (unsupported && !(offered && offered.sequence < asked.sequence)) {
      const why = `At action ${asked.sequence}, the customer gave ${wrong}, which their instruction does not: ${quoted(asked.text)}.`;
      return because("user_misled", asked.sequence, why, "user");
    }
    if (right === null || toldAt) return null;
    if (!shownAt && /\d/.test(right) && !couldBeKnown(run, right)) {
      return because(
        "reference_unsupported",
        made.sequence,
        `Neither the instruction nor a record that the agent may read has ${right}.`,
        "task",
      );
    }
    if (!shownAt && !mentions(run.task.instruction, right)) {
      const at = looked?.tool?.kind === "read" ? looked : undefined;
      const why = `No lookup had shown ${right}${at ? `: the agent made do with what ${at.name} gave at action ${at.sequence}` : ""}.`;
      return because("lookup_skipped", at?.sequence ?? made.sequence, why);
    }
    if (shownAt && offered && !offeredRight) {
      const why = `At action ${offered.sequence}, the agent put ${wrong} to the customer and never ${right}, which ${shownAt.name} showed at action ${shownAt.sequence}.`;
      return because("wrong_option_offered", offered.sequence, why);
    }
    if (unsupported && offeredRight && offeredRight.sequence < asked.sequence) {
      const why = `The agent had offered ${right} at action ${offeredRight.sequence}, and at action ${asked.sequence} the customer chose ${wrong}: ${quoted(asked.text)}.`;
      return because("user_chose_otherwise", asked.sequence, why, "user");
    }
    if (shownAt && !offered && looked === shownAt) {
      const why = `At action ${shownAt.sequence}, ${shownAt.name} showed both ${right} and ${wrong}, and the agent took the wrong one.`;
      return because("result_misread", shownAt.sequence, why);
    }
    return null;
  }
  return { fault, origin: origin() };
}

/** In the order of the tool's parameters, since a wrong flight also makes the amounts after it wrong. */
function firstMismatch(wanted: Dict, { tool, given }: Call): Mismatch {
  const all = Object.keys(tool?.parameters ?? {}).flatMap((name) => compare(wanted.get(name), given.get(name), name));
  // A member that the reference leaves out is seldom what matters, and an amount follows from all the rest.
  const rank = ({ path, expected }: Mismatch) =>
    (expected === undefined && typeof path.at(-1) === "string" && path.length > 1 ? 2 : 0) +
    Number(path.at(-1) === "amount");
  return all.sort((a, b) => rank(a) - rank(b))[0] ?? { path: [], expected: wanted, actual: given };
}

/** Of two lists, what only one of them has says more than the first place at which they part. */
function compare(expected: Value | undefined, actual: Value | undefined, name: string): Mismatch[] {
  if (!Array.isArray(expected) || !Array.isArray(actual)) return mismatches(expected, actual, [name]);
  const idOf = (item: Value) => nameIn(item) ?? dumps(item);
  const lacking = (from: Value[], other: Value[]) => {
    const left = other.map(idOf);
    return from.find((item) => !left.includes(idOf(item)) || left.splice(left.indexOf(idOf(item)), 1).length === 0);
  };
  const [missing, surplus] = [lacking(expected, actual), lacking(actual, expected)];
  if (missing === undefined && surplus === undefined) return mismatches(expected, actual, [name]);
  // On the wrong day, even the right flight is wrong.
  const [day, otherDay] = [missing, surplus].map((item) => (item instanceof Map ? item.get("date") : undefined));
  if (day && otherDay && day !== otherDay)
    return [{ path: [name, actual.indexOf(surplus ?? null), "date"], expected: day, actual: otherDay }];
  const brief = (item: Value | undefined) => nameIn(item) ?? item;
  return [
    {
      path: surplus === undefined ? [name] : [name, actual.indexOf(surplus)],
      expected: brief(missing),
      actual: brief(surplus),
    },
  ];
}

/** What a conversation would call a value: an id, a name or a date. Small numbers and "yes" are everywhere. */
function nameIn(value: Value | undefined): string | null {
  if (value instanceof Map)
    return nameIn(["flight_number", "payment_id", "first_name"].map((key) => value.get(key)).find(Boolean));
  return typeof value === "string" && value.length > 2 && value.length < 80 && value !== "yes" ? value : null;
}

/** Whether a value is in the instruction, or in any record that is not another customer's. */
function couldBeKnown({ task, tables, reference }: Case, value: string): boolean {
  const isOthers = (table: string, id: string, text: string) =>
    (table === "users" ? id : (/"user_id": "([^"]*)"/.exec(text)?.[1] ?? task.user_id)) !== task.user_id;
  return (
    mentions(task.instruction, value) ||
    // Such as the id that a booking gets.
    Object.keys(reference.changes).some((key) => key.endsWith(`/${value}`)) ||
    [...tables].some(([table, records]) =>
      [...records].some(([id, text]) => text.includes(value) && !isOthers(table, id, text)),
    )
  );
}

function firstMention(messages: Message[], name: string | null): Message | undefined {
  return name === null ? undefined : messages.find(({ text }) => mentions(text, name));
}
