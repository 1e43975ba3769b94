import { candidate, quoteCall, quoteOutput, quoteSaid, type Sighting } from "../../../../core/diagnosis/candidate.ts";
import { quoted } from "../../../../core/diagnosis/words.ts";
import type { Candidate } from "../../../../core/episode/capabilities.ts";
import { equal, fromPlain, str } from "../../python/values.ts";
import { endsConversation } from "../../signals.ts";
import { describeFixCall } from "../../wire.ts";
import type { Situation } from "../situation.ts";
import { describeMade, type Exchange, type PhoneCase, quoteExpected } from "./case.ts";
import { type Closing, detailsAt } from "./closing.ts";
import type { Fault, Fix } from "./faults.ts";
import { type Topic, topicOf } from "./topics.ts";

/** A fault that was in the way at the end, with the call of its fix that was due next. */
export interface Unmended {
  fault: Fault;
  fix: Fix;
  step: Fix[number];
  /** Undefined if the call was the agent's to make. */
  topic?: Topic;
  /** The exchanges since that call became due. An earlier request would not have helped. */
  exchanges: Exchange[];
  /** The last of them in which the agent asked for it. */
  asked?: Exchange;
}

export function unmendedOf(run: PhoneCase, fault: Fault): Unmended[] {
  const fix = fault.fix(run.end, run);
  const [step] = fix;
  if (!step) return [];
  const since = run.situations.findLastIndex((now) => !(fault.isPresent(now) && isDue(now, step.name))) + 1;
  const exchanges = run.exchanges.filter(({ message, answer }) => ((message ?? answer)?.sequence ?? 0) >= since);
  const topic = step.actor === "user" ? topicOf(step) : undefined;
  return [{ fault, fix, step, topic, exchanges, asked: topic && exchanges.findLast((one) => asksFor(one, topic)) }];
}

function isDue({ device, surroundings }: Situation, tool: string): boolean {
  if (tool === "make_payment") return surroundings.payment_request !== null;
  const { reset_at_reboot, apn_name, mmsc_url } = device.active_apn_settings;
  return tool !== "reboot_device" || reset_at_reboot || (apn_name !== "broken" && mmsc_url !== null);
}

/** A customer who goes on to try the fix has understood the message as asking for it, however it was put. */
function asksFor({ requests, did }: Exchange, topic: Topic): boolean {
  const ask = requests.get(topic)?.ask;
  const tried = did.some((call) => topicOf(call) === topic);
  return ask === "fix" || ask === "flip" || (tried && (ask === "mention" || ask === "look"));
}

/** Every reason that the trace offers for a fault's staying. `wasAllAsked` is whether each fault left was asked about. */
export function explainUnmended(
  run: PhoneCase,
  left: Unmended,
  closings: Closing[],
  wasAllAsked: boolean,
): Candidate[] {
  const { fault, step, topic } = left;
  const sightings = topic
    ? [
        ...notFollowed(run, left, topic, wasAllAsked),
        ...askedWrongly(left, topic),
        ...notAsked(run, left, topic, closings),
      ]
    : [...misapplied(run, left), ...notMade(run, left, closings)];
  return sightings.map(({ evidence, details, ...sighting }) =>
    candidate({
      ...sighting,
      evidence: [...evidence, quoteExpected(run, step.name)],
      details: { ...details, fault: fault.code, fix: step, tool: step.name },
    }),
  );
}

/** One sighting for each place where the agent gave up. Where something else explains the fault, they count for less. */
function atClosings(closings: Closing[], code: string, isExplained: boolean, without: string): Sighting[] {
  return closings.map((closing) => ({
    code,
    owner: "agent",
    at: closing,
    strength: isExplained ? "weak" : closing.strength,
    kind: isExplained ? "phone fault left after a try" : "phone fault left",
    signs: { "at the transfer call": !isExplained && closing.way === "call" },
    evidence: [closing.quote],
    details: detailsAt(closing),
    headline: () => `The agent ${closing.what} ${without}.`,
  }));
}

function wrongTry({ calls }: PhoneCase, { step }: Unmended) {
  const tried = calls.findLast(({ name }) => name === step.name);
  return tried && !(tried.ok && equal(tried.given, fromPlain(step.arguments))) ? tried : undefined;
}

function misapplied(run: PhoneCase, left: Unmended): Sighting[] {
  const tried = wrongTry(run, left);
  if (!tried) return [];
  const how = tried.ok ? "" : `, which failed with ${quoted(tried.output)}`;
  return [
    {
      code: "fix_misapplied",
      owner: "agent",
      at: tried,
      strength: "strong",
      evidence: [quoteCall(tried), !tried.ok && quoteOutput(tried)],
      details: { fault_type: "used_wrong_tool_argument" },
      headline: () => `The agent called ${describeMade(tried)}${how}, where it took ${describeFixCall(left.step)}.`,
    },
  ];
}

function notMade(run: PhoneCase, left: Unmended, closings: Closing[]): Sighting[] {
  const { name, arguments: given } = left.step;
  const doing: Record<string, string> = {
    send_payment_request: `sending a payment request for the overdue bill ${given.bill_id}`,
    resume_line: `resuming the suspended line ${given.line_id}`,
    enable_roaming: `enabling roaming on line ${given.line_id} for a customer who was abroad`,
    refuel_data: `adding data to line ${given.line_id}, which had used up its allowance`,
  };
  const without = `without ${doing[name] ?? `calling ${name}`}${onOtherLines(run)}`;
  return atClosings(closings, "fix_not_made", wrongTry(run, left) !== undefined, without);
}

function onOtherLines({ calls, end: { account } }: PhoneCase): string {
  const named = calls.map(({ given }) => str(given.get("line_id") ?? given.get("id") ?? null));
  const lines = [...new Set(named)].filter((id) => account?.customer.line_ids.includes(id));
  if (!account || lines.length === 0 || lines.includes(account.line.line_id)) return "";
  return `, having dealt only with ${lines.join(" and ")}`;
}

/** A customer who looked and said what they saw has left the next move to the agent. */
function onlyLooked({ isScripted }: PhoneCase, { did, answer }: Exchange, topic: Topic): boolean {
  const stayed = answer !== undefined && !endsConversation(answer.text);
  const looked = did.some(({ name }) => topic.shownBy[0] === name) && !did.some((call) => topicOf(call) === topic);
  return !isScripted && stayed && looked;
}

function notFollowed(run: PhoneCase, { asked }: Unmended, topic: Topic, wasAllAsked: boolean): Sighting[] {
  if (!asked?.message) return [];
  const { message, did, answer } = asked;
  const request = quoteSaid(message, asked.requests.get(topic)?.sentence);
  if (!answer) {
    return [
      {
        code: "asked_too_late",
        owner: "agent",
        at: message,
        strength: "fair",
        evidence: [request],
        details: { fault_type: "goal_partially_completed" },
        headline: () => `The agent asked the customer to ${topic.todo} only as the run ended.`,
      },
    ];
  }
  const tools = [...new Set(did.map(({ name }) => name))];
  const instead = tools.length > 0 ? `called ${tools.join(", ")}` : "touched nothing";
  return [
    {
      code: run.isScripted ? "script_may_be_cause" : "customer_did_otherwise",
      owner: "user",
      at: did[0] ?? answer,
      // If the agent left another fault alone, the run would have failed whatever the customer did.
      strength: wasAllAsked && !onlyLooked(run, asked, topic) ? "strong" : "fair",
      kind: run.isScripted ? "script missed a request" : "customer_did_otherwise",
      evidence: [request, did[0] && quoteCall(did[0]), quoteSaid(answer)],
      details: { asked_at: message.sequence },
      headline: () =>
        run.isScripted
          ? `The agent asked the scripted customer to ${topic.todo}, and the script did not follow ${quoted(request.quote)}.`
          : `The customer was asked to ${topic.todo}, and ${instead} instead.`,
    },
  ];
}

function lastWrongRequest({ exchanges, asked }: Unmended, topic: Topic): Exchange | undefined {
  const isWrong = ({ requests }: Exchange) => ["vague", "contrary"].includes(requests.get(topic)?.ask ?? "");
  return asked ? undefined : exchanges.findLast(isWrong);
}

function askedWrongly(left: Unmended, topic: Topic): Sighting[] {
  const { message, requests } = lastWrongRequest(left, topic) ?? {};
  const request = requests?.get(topic);
  if (!message || !request) return [];
  const how = request.ask === "vague" ? "does not say what to do" : "asks for something else";
  return [
    {
      code: "asked_wrongly",
      owner: "agent",
      at: message,
      strength: "strong",
      evidence: [quoteSaid(message, request.sentence)],
      details: { fault_type: "other" },
      headline: () => `${left.fault.description}, but the agent's ${quoted(request.sentence)} ${how}.`,
    },
  ];
}

function notAsked(run: PhoneCase, left: Unmended, topic: Topic, closings: Closing[]): Sighting[] {
  const { asked } = left;
  if (!asked) {
    const isExplained = lastWrongRequest(left, topic) !== undefined;
    return atClosings(closings, "never_asked", isExplained, `without having asked the customer to ${topic.todo}`);
  }
  const later = closings.filter(({ sequence }) => Number(sequence) > (asked.answer?.sequence ?? Infinity));
  const without = `though the customer had yet to ${topic.todo} as it had asked`;
  return atClosings(later, "not_followed_up", !onlyLooked(run, asked, topic), without);
}
