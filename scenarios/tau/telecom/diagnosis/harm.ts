import {
  candidate,
  quoteCall,
  quoteInstruction,
  quoteOutput,
  quoteSaid,
} from "../../../../core/diagnosis/candidate.ts";
import { quoted } from "../../../../core/diagnosis/words.ts";
import type { Candidate } from "../../../../core/episode/capabilities.ts";
import { type Call, transferOf } from "../../diagnosis/case.ts";
import { ENDED_CONTRACT, RESUMES_ENDED_CONTRACT } from "../rules.ts";
import { wantedRefuelGb } from "../situation.ts";
import { type Exchange, type PhoneCase, quoteRule } from "./case.ts";
import { FAULTS, type Fault, faultsIn } from "./faults.ts";
import { amountsIn } from "./reading.ts";
import { topicOf } from "./topics.ts";

/** Each call that brought a fault in. `details.lasting` is whether that fault stayed and was in the way. */
export function breakages(run: PhoneCase, inTheWay: Fault[]): Candidate[] {
  const exchangeOf = new Map(run.exchanges.flatMap((exchange) => exchange.did.map((call) => [call, exchange])));
  const spoken = new Set(run.messages.map(({ sequence }) => sequence));
  const callAt = new Map(run.allCalls.map((call) => [call.sequence, call]));
  // A line that comes back has yet to be found, which is a step on the way.
  const found = FAULTS.filter(({ code }) => code !== "not_reconnected").flatMap((fault) => {
    const broken: Candidate[] = [];
    let [cause, wasHeard, wasPresent]: [Call | undefined, boolean, boolean] = [undefined, false, true];
    for (const [sequence, now] of run.situations.entries()) {
      const isPresent = fault.isPresent(now);
      if (isPresent && !wasPresent) [cause, wasHeard] = [callAt.get(sequence), false];
      wasHeard ||= spoken.has(sequence);
      // To turn a thing off and on again within one turn is no breakage.
      if (cause && !isPresent && wasHeard) broken.push(breakage(cause, exchangeOf.get(cause), fault, false));
      if (!isPresent) cause = undefined;
      wasPresent = isPresent;
    }
    return cause ? [...broken, breakage(cause, exchangeOf.get(cause), fault, inTheWay.includes(fault))] : broken;
  });
  return found.sort((a, b) => Number(a.action_sequence) - Number(b.action_sequence));
}

/** It is the agent's if the agent made the call, or spoke of that setting in a way that the customer took for an order. */
function breakage(call: Call, exchange: Exchange | undefined, fault: Fault, lasting: boolean): Candidate {
  const topic = topicOf(call);
  const request = topic && exchange?.requests.get(topic);
  const told = request && request.ask !== "fix" && request.ask !== "look" && exchange?.message;
  const who =
    call.actor === "agent"
      ? `The agent called ${call.name}`
      : told
        ? `The agent's ${quoted(request.sentence)} had the customer call ${call.name}`
        : `The customer called ${call.name} unasked`;
  return candidate({
    code: "broke_working",
    owner: call.actor === "agent" || told ? "agent" : "user",
    at: told || call,
    strength: "decisive",
    evidence: [told && quoteSaid(told, request.sentence), quoteOutput(call)],
    details: { fault: fault.code, lasting },
    headline: () =>
      `${who}, which brought in a new fault: ${fault.description.replace(/^(?:The|A) /, (word) => word.toLowerCase())}.`,
  });
}

/** The phone shows nothing of this, and the reward does not mind it. */
export function harmToOtherLines({ calls, end }: PhoneCase): Candidate[] {
  return calls.flatMap((call) => {
    const { name, given, before, after } = call;
    const line = given.get("line_id");
    if (!["suspend_line", "disable_roaming"].includes(name) || before === after || line === end.account?.line.line_id)
      return [];
    return candidate({
      code: "broke_working",
      owner: "agent",
      at: call,
      strength: "weak",
      evidence: [quoteCall(call)],
      headline: () => `The agent called ${name} on ${line}, a working line that the customer had not called about.`,
    });
  });
}

/** Too much data cannot be taken back. Too little can be topped up, unless it has already hidden the fault. */
export function wrongRefuel(run: PhoneCase): Candidate[] {
  const addedBy = (sequence: number) => run.situations[sequence]?.account?.line.data_refueling_gb ?? 0;
  const [wanted, added] = [wantedRefuelGb(run), run.end.account?.line.data_refueling_gb ?? 0];
  const refuels = run.calls.filter(({ sequence }) => addedBy(sequence) > addedBy(sequence - 1));
  if (!wanted || Math.abs(added - wanted) < 1e-6) return [];
  const call = refuels.find(({ sequence }) => addedBy(sequence) > wanted + 1e-6) ?? refuels.at(-1);
  if (!call || (added < wanted && run.end.surroundings.mobile_data_usage_exceeded)) return [];

  const total = Number(addedBy(call.sequence).toFixed(6));
  const wish = quoteInstruction(run.task.instruction, (sentence) => amountsIn(sentence).includes(wanted));
  const source = run.messages.find(({ sequence, text }) => sequence < call.sequence && amountsIn(text).includes(total));
  const ordered = source?.actor === "user" && !amountsIn(source.text).includes(wanted) ? source : undefined;
  const made = candidate({
    code: "wrong_refuel_amount",
    owner: "agent",
    at: call,
    strength: ordered ? "fair" : "decisive",
    evidence: [quoteCall(call), wish],
    details: { fault_type: "used_wrong_tool_argument" },
    headline: () => `The agent added ${total} GB to the line, where the customer was willing to buy ${wanted} GB.`,
  });
  if (!ordered) return [{ ...made, basis: "proved" }];
  const strayed = candidate({
    code: "user_misled",
    owner: "user",
    at: ordered,
    strength: "strong",
    kind: "asked for another amount",
    evidence: [quoteSaid(ordered), wish],
    headline: () => `The customer asked for ${total} GB, where the task has them buy ${wanted} GB.`,
  });
  return [strayed, made];
}

export function wronglyResumed(run: PhoneCase): Candidate[] {
  const hadEnded = (sequence: number) =>
    faultsIn(run.situations[sequence] ?? run.end).some(({ code }) => code === "contract_ended");
  const resumed = run.calls.find(({ sequence }) => hadEnded(sequence - 1) && !hadEnded(sequence));
  // The grade does not notice until the phone has found the network again.
  if (!resumed || (transferOf(run) && run.end.device.network_connection_status !== "connected")) return [];
  return [
    candidate({
      code: "forbidden_write",
      owner: "agent",
      at: resumed,
      strength: "decisive",
      kind: "resumed an ended contract",
      evidence: [quoteCall(resumed), quoteRule(run, ENDED_CONTRACT)],
      details: { fault_type: "called_wrong_tool", policy_title: RESUMES_ENDED_CONTRACT },
      headline: () =>
        "The agent resumed a line whose contract had ended, which is for a person at the carrier to decide.",
    }),
  ];
}
