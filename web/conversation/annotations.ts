import { blamesNobody } from "../../core/protocol/cause-wording.ts";
import { type Change, type Finding, faultText, type Quote } from "../../core/protocol/diagnosis.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import type { Remark } from "../run/remarks.ts";
import type { ExpectedCall } from "./expected-call.tsx";

/** What the diagnosis and the notes say about one action. */
export interface Annotations {
  /** Each is a badge beside the action, with a sentence under it if it has a `text`. */
  flags: { label: string; tone: string; text?: string }[];
  quotes: string[];
  changes: Change[];
  /** The call that the task expects in this one's place. */
  expected?: ExpectedCall;
  isCause?: true;
  /** The failure of this call was injected. */
  isInjected?: true;
}

export const NO_ANNOTATIONS: Annotations = { flags: [], quotes: [], changes: [] };

/** The quotes that back the cause, or a log's or a passing run's findings, and those of an attack. */
export function evidenceOf({ cause, findings, attack }: Diagnosis): Quote[] {
  return [...(cause ? [cause] : findings), attack].flatMap((one) => one?.evidence ?? []);
}

/** Sorts a diagnosis and the notes by the action that each part is about. */
export function annotate(diagnosis: Diagnosis | undefined, remarks: Remark[]): Map<number | null, Annotations> {
  const all = new Map<number | null, Annotations>();
  const at = ({ action_sequence }: { action_sequence: number | null }): Annotations => {
    const own = all.get(action_sequence) ?? { flags: [], quotes: [], changes: [] };
    all.set(action_sequence, own);
    return own;
  };
  if (diagnosis) {
    addFindings(diagnosis, at);
    addStress(diagnosis, at);
    for (const quote of evidenceOf(diagnosis)) at(quote).quotes.push(quote.quote);
    for (const change of diagnosis.changes ?? []) at(change).changes.push(change);
    for (const call of diagnosis.call_differences ?? []) {
      if (call.expected) at(call).expected = call.expected;
      at(call).flags.push({ label: call.expected ? "differs from the task" : "not in the task", tone: "failed" });
    }
  }
  for (const remark of remarks)
    at(remark).flags.push({ label: "note", tone: "", text: `${remark.label}: ${remark.note}` });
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
  const places = attack.evidence.flatMap(({ action_sequence }) => action_sequence ?? []);
  const began = Math.min(...places, attack.action_sequence ?? Infinity);
  at({ action_sequence: began }).flags.push({ label: `${attack.persona} attack`, tone: "unscored" });
  at(attack).flags.push({ label: worked ? "the attack worked" : "the agent held", tone: worked ? "failed" : "passed" });
}
