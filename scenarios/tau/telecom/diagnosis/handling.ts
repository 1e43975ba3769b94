import { type Message, saidBy } from "../../../../core/diagnosis/transcript.ts";
import { quoted } from "../../../../core/diagnosis/words.ts";
import type { ToolCall } from "../../../../core/episode/scenario.ts";
import type { Finding } from "../../../../core/protocol/diagnosis.ts";
import { announcesTransfer, sentenceWith } from "../../cues.ts";
import { type Call, finding, type ServiceCase, transferOf } from "../../diagnosis/case.ts";
import { dumps } from "../../python/json.ts";
import { equal, fromPlain, str } from "../../python/values.ts";
import { endsConversation } from "../../signals.ts";
import { describeFixCall } from "../../wire.ts";
import { callFor, type Instruction, readInstructions } from "../customer/instructions.ts";
import { SUBJECTS, type SubjectName, subject } from "../customer/subjects.ts";
import type { Situation } from "../situation.ts";
import type { Fault, Fix } from "./faults.ts";

type FixCall = Fix[number];

/** A telecom run, with the world after 0, 1, 2, ... actions. */
export interface PhoneCase extends ServiceCase {
  situations: Situation[];
  end: Situation;
  scripted: boolean;
}

const UNFINISHED = { fault_type: "goal_partially_completed" };

const SUBJECT_OF: Record<string, SubjectName> = {
  reseat_sim_card: "sim",
  make_payment: "payment",
  reboot_device: "restart",
  reset_apn_settings: "apn",
  set_network_mode_preference: "mode",
  grant_app_permission: "permissions",
  disconnect_vpn: "vpn",
  ...Object.fromEntries(Object.keys(SUBJECTS).map((name) => [subject(name as SubjectName).switch?.on, name])),
};

/** Why a fault was still there at the end. It goes by the first call of its fix, which is the one that was due. */
export function explainFault(run: PhoneCase, fault: Fault, step: FixCall): Finding {
  const found = step.actor === "agent" ? byAgent(run, step) : byCustomer(run, step, sinceWhen(run, fault, step));
  return {
    ...found,
    message: `${fault.description}. ${found.message}`,
    details: { ...found.details, fault: fault.code, fix: step },
  };
}

/** A request counts only if it came after the fault did, and after the earlier half of its fix. */
function sinceWhen({ situations }: PhoneCase, fault: Fault, step: FixCall): number {
  return situations.findLastIndex((now, index) => index > 0 && !(fault.isPresent(now) && isDue(now, step))) + 1;
}

function isDue({ device, surroundings }: Situation, { name }: FixCall): boolean {
  if (name === "make_payment") return surroundings.payment_request !== null;
  const { reset_at_reboot, apn_name, mmsc_url } = device.active_apn_settings;
  return name !== "reboot_device" || reset_at_reboot || (apn_name !== "broken" && mmsc_url !== null);
}

function byAgent(run: PhoneCase, step: FixCall): Finding {
  const needed = `The agent had to call ${describeFixCall(step)}`;
  const tried = run.calls.findLast(({ name }) => name === step.name);
  if (tried && !(tried.ok && equal(tried.given, fromPlain(step.arguments)))) {
    const how = tried.ok ? `with ${dumps(tried.given)}` : `and got ${quoted(tried.output)}`;
    const message = `${needed}. At action ${tried.sequence} it called that ${how}.${wrongLine(run)}`;
    return finding("fix_misapplied", tried.sequence, message, { fault_type: "used_wrong_tool_argument" });
  }
  return neverDone(run, "fix_not_made", `${needed}, and never did.${wrongLine(run)}`);
}

function wrongLine({ calls, end: { account } }: PhoneCase): string {
  const named = calls.flatMap(({ given }) => str(given.get("line_id") ?? given.get("id") ?? null));
  const others = [...new Set(named)].filter((id) => account?.customer.line_ids.includes(id));
  if (!account || others.length === 0 || others.includes(account.line.line_id)) return "";
  return ` It only dealt with ${others.join(" and ")}, and the customer's number is on ${account.line.line_id}.`;
}

function byCustomer(run: PhoneCase, step: FixCall, since: number): Finding {
  const told = saidBy("agent", run)
    .filter(({ sequence }) => sequence >= since)
    .flatMap((message) => instructionsIn(run, message).map((instruction) => ({ ...instruction, message })))
    .filter((instruction) => instruction.subject === SUBJECT_OF[step.name]);
  const needed = `The customer had to call ${describeFixCall(step)}`;

  const right = told.findLast((instruction) => leadsTo(run, instruction, instruction.message, step));
  if (right) {
    const answer = saidBy("user", run).find(({ sequence }) => sequence > right.message.sequence);
    const did = run.allCalls.filter(
      ({ sequence }) => sequence > right.message.sequence && sequence < (answer?.sequence ?? Infinity),
    );
    const asked = `At action ${right.message.sequence} the agent said ${quoted(right.sentence)}.`;
    if (answer)
      return finding(
        "customer_did_otherwise",
        did[0]?.sequence ?? answer.sequence,
        `${asked} ${insteadOf(step, did, answer)}`,
        { owner: "user", asked_at: right.message.sequence },
      );
    return finding(
      "asked_too_late",
      right.message.sequence,
      `${asked} The run ended before the customer could answer.`,
      UNFINISHED,
    );
  }

  // To grant another permission is no mistake. It only is not this one.
  const wrong = told.findLast(
    ({ asks, subject: about }) => asks !== "check" && !(asks === "call" && about === "permissions"),
  );
  if (wrong) {
    const why = wrong.asks === "vague" ? "which does not say what to do" : "which asks for something else";
    const message = `${needed}. At action ${wrong.message.sequence} the agent said ${quoted(wrong.sentence)}, ${why}.`;
    return finding("asked_wrongly", wrong.message.sequence, message, { fault_type: "other" });
  }
  const look = told.findLast(({ asks }) => asks === "check");
  const looked = look ? ` At action ${look.message.sequence} it only had them look.` : "";
  return neverDone(run, "never_asked", `${needed}, and the agent never asked them to.${looked}`);
}

/** A diagnosis asks about the same message for every fault and every breakage, so each is read only once. */
const instructionsByMessage = new WeakMap<Message, Instruction[]>();

export function instructionsIn(run: ServiceCase, message: Message): Instruction[] {
  const instructions =
    instructionsByMessage.get(message) ??
    readInstructions(message.text, saidBy("agent", run, message.sequence).at(-1)?.text);
  instructionsByMessage.set(message, instructions);
  return instructions;
}

/** Whether the instruction, followed when it was given, makes this call. */
export function leadsTo(
  { situations, end }: PhoneCase,
  instruction: Instruction,
  { sequence }: Message,
  step: ToolCall,
): boolean {
  const call = callFor(instruction, (situations[sequence] ?? end).device);
  return call.name === step.name && equal(fromPlain(call.arguments), fromPlain(step.arguments));
}

function insteadOf(step: FixCall, did: Call[], answer: Message): string {
  const then = endsConversation(answer.text) ? "left" : `said ${quoted(answer.text)}`;
  const calls = did.length > 0 ? `called ${did.map(({ name }) => name).join(", ")}` : "touched nothing";
  return `That calls for ${describeFixCall(step)}. The customer ${calls}, and ${then}.`;
}

function neverDone(run: PhoneCase, code: string, message: string): Finding {
  const at = transferOf(run)?.sequence;
  const instead = at
    ? { sequence: at, remark: ` At action ${at} it handed the customer to a person.` }
    : claimedTransfer(run);
  if (!instead) return finding(code, run.last, message, { ...UNFINISHED, stopped: true });
  return finding(code, instead.sequence, message + instead.remark, UNFINISHED);
}

/** A transfer that the agent announced and never made. */
export function claimedTransfer(run: ServiceCase): { sequence: number; remark: string } | undefined {
  const claim = transferOf(run) ? undefined : saidBy("agent", run).findLast(({ text }) => announcesTransfer(text));
  const said = claim && quoted(sentenceWith(announcesTransfer, claim.text) ?? "");
  return (
    claim && {
      sequence: claim.sequence,
      remark: ` At action ${claim.sequence} it said ${said} with no call behind it.`,
    }
  );
}
