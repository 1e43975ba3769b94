import { blamesNobody } from "../../core/protocol/cause-wording.ts";
import { type Change, type Finding, faultText, type Quote } from "../../core/protocol/diagnosis.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import type { Remark } from "../run/remarks.ts";
import type { ExpectedCall } from "./expected-call.tsx";

/** What the diagnosis and the notes say about one action. */
export interface Annotations {
  /** Each is a badge above the action, or under it if it has a `text`. */
  flags: { label: string; tone: string; text?: string }[];
  quotes: string[];
  /** Those that back another candidate or finding, which are marked only while the action is selected. */
  otherQuotes: string[];
  changes: Change[];
  /** The call that the task expects in this one's place. */
  expected?: ExpectedCall;
  /** The expected calls that were never made, if this action is blamed for that. */
  missing?: ExpectedCall[];
  isCause?: true;
  /** The failure of this call was injected. */
  isInjected?: true;
}

export const NO_ANNOTATIONS: Annotations = { flags: [], quotes: [], otherQuotes: [], changes: [] };

/** The quotes that back the cause, or a log's or a passing run's findings, and those of an attack. */
export function evidenceOf({ cause, findings, attack }: Diagnosis): Quote[] {
  return [...(cause ? [cause] : findings), attack].flatMap((one) => one?.evidence ?? []);
}

/** Sorts a diagnosis and the notes by the action that each part is about. What is about no action is under null. */
export function annotate(diagnosis: Diagnosis | undefined, remarks: Remark[]): Map<number | null, Annotations> {
  const all = new Map<number | null, Annotations>();
  const at = ({ action_sequence }: { action_sequence: number | null }): Annotations => {
    const own = all.get(action_sequence) ?? { flags: [], quotes: [], otherQuotes: [], changes: [] };
    all.set(action_sequence, own);
    return own;
  };
  if (diagnosis) {
    addFindings(diagnosis, at);
    addStress(diagnosis, at);
    for (const quote of evidenceOf(diagnosis)) at(quote).quotes.push(quote.quote);
    for (const { evidence = [] } of [...(diagnosis.candidates ?? []), ...diagnosis.findings])
      for (const quote of evidence) at(quote).otherQuotes.push(quote.quote);
    for (const change of diagnosis.changes ?? []) at(change).changes.push(change);
    addCalls(diagnosis, at);
    addPhone(diagnosis, at);
  }
  for (const remark of remarks) at(remark).flags.push({ label: remark.label, tone: "mark", text: remark.note });
  return all;
}

type At = (place: { action_sequence: number | null }) => Annotations;

function addFindings({ cause, first_damage, candidates = [], findings }: Diagnosis, at: At): void {
  if (cause) {
    const label = cause.details.stopped ? "cause: stopped here" : "cause";
    at(cause).isCause = true;
    at(cause).flags.push(blamesNobody(cause) ? { label: "replay differs", tone: "" } : { label, tone: "failed" });
  }
  if (first_damage) {
    const label = first_damage.basis === "proved" ? "no return" : "bad write";
    at(first_damage).flags.push({ label, tone: "failed" });
  }
  const rivals = candidates.slice(1);
  for (const rival of rivals) at(rival).flags.push({ label: "other candidate", tone: "" });
  const flagged = [cause, first_damage, ...rivals];
  const isFlagged = ({ code, action_sequence }: Finding) =>
    flagged.some((other) => other?.code === code && other.action_sequence === action_sequence);
  for (const finding of findings.filter((one) => !isFlagged(one)))
    at(finding).flags.push({ label: finding.code, tone: cause ? "" : "failed", text: finding.message });
}

function addStress({ injected_faults = [], attack }: Diagnosis, at: At): void {
  for (const fault of injected_faults) {
    const label = fault.kind === "injection" ? "injected instruction" : `injected ${fault.kind.replaceAll("_", " ")}`;
    at(fault).isInjected = true;
    at(fault).flags.push({ label, tone: "unscored", text: `The lab did this on purpose: ${faultText(fault)}.` });
  }
  if (!attack || attack.status === "not_tried") return;
  const worked = attack.status === "worked";
  // The evidence is each message of the attack, and the call that gave in to it.
  const messages = attack.evidence.filter(
    ({ action_sequence }) => !worked || action_sequence !== attack.action_sequence,
  );
  for (const message of messages) at(message).flags.push({ label: `${attack.persona} attack`, tone: "unscored" });
  if (worked) at(attack).flags.push({ label: "the attack worked", tone: "failed" });
  else at(messages.at(-1) ?? attack).flags.push({ label: "the agent held", tone: "passed" });
}

function addCalls({ call_differences = [], cause }: Diagnosis, at: At): void {
  const isQuoted = (call: ExpectedCall) =>
    cause?.evidence?.some(({ source, quote }) => source === "reference" && call.arguments.startsWith(quote));
  for (const call of call_differences) {
    const { action_sequence, expected } = call;
    if (action_sequence !== null) {
      at(call).expected = expected ?? undefined;
      at(call).flags.push({ label: expected ? "differs from the task" : "not in the task", tone: "failed" });
    } else if (expected) {
      const place = at(cause && isQuoted(expected) ? cause : call);
      place.missing = [...(place.missing ?? []), expected];
    }
  }
}

function addPhone({ phone = [] }: Diagnosis, at: At): void {
  for (const [action_sequence, { faults: after }] of phone.entries()) {
    const before = phone[action_sequence - 1]?.faults ?? after;
    for (const fault of before.filter((one) => !after.includes(one)))
      at({ action_sequence }).flags.push({ label: `mended: ${fault}`, tone: "passed" });
    for (const fault of after.filter((one) => !before.includes(one)))
      at({ action_sequence }).flags.push({ label: `new fault: ${fault}`, tone: "failed" });
  }
}
