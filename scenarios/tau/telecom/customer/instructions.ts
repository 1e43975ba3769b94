import type { ToolCall } from "../../../../core/episode/scenario.ts";
import { type Device, PERMISSIONS } from "../phone-record.ts";
import { type Clause, clausesOf } from "./clauses.ts";
import { mentionsIn, type SubjectName, subject } from "./subjects.ts";

type Ask = { asks: "check" | "on" | "off" | "flip" | "vague" } | { asks: "call"; call: ToolCall };
type AskAbout = Ask & { subject: SubjectName };

/** One thing that a message asks the customer to do on the phone. */
export type Instruction = AskAbout & Pick<Clause, "conditional" | "sentence"> & { onlyIf?: SwitchState };

type SwitchState = { subject: SubjectName; on: boolean };

/** What the pronoun "it" would refer to: the settings that were last named, and the previous clause. */
type Antecedent = { subjects: SubjectName[]; text: string };

const CHECKS =
  /^(?:(?:double-|re-?)?check|look(?! for)|see|verif|confirm|tell|let me know|read|have a look|take a (?:quick )?look|review)/;
const NAVIGATES = /^(?:go|open|navigat|find|let|look for)/;
/** "Let me know once you have turned it off" does not ask the customer to check the setting. */
const ASKS_TO_BE_NOTIFIED = /^let me know.*\b(?:once|when|help|instructions|guid\w+|assistance|you've|you have)\b/;
const TRAILING_REASON =
  / (?:if|as(?! well)|since|because|so|which|when|once|after|before|while|unless|now that|to (?:see|check|help|get|improve|apply|refresh|make)|for)\b(?! (?:the|your) (?:messag|app|sms|storage)).*/;
/** Matches an "on" that does not mean "switch on", as in "on your phone" or "tap on". */
const LOCATIVE_ON =
  / on (?:your|the|this) (?:\w+ )?(?:phone|device|handset|end|side|screen|settings)\b(?!')|(?<=\b(?:tap|click|press)) on\b/g;
const NEVER_AN_ANTECEDENT: SubjectName[] = ["bar", "network", "speed", "mms", "restart"];
const PRONOUN = /\b(?:it|that|them|these)\W*$/;
const PICKS = /^(?:tap|click|press|select|choos)/;
const DIRECTION =
  /\b(?:(on|(?:re-?)?enabl\w+|activat\w+|(?:re)?connect(?:ed|ing)?|^allow)|off|disabl\w+|deactivat\w+|disconnect\w*|(?:not|isn't|aren't|no longer) (?:turned |switched )?(?:on|enabled|connected|active))\b/g;
/** The customer answers a question such as "Would you like to pay?" by paying. */
const INVITES_PAYMENT = /\b(?:like to pay\b|(?:proceed with|accept|approve|make|complete) (?:the|this|that) payment)/;
const MAX_INSTRUCTIONS = 12;

/**
 * Reads what a message asks the customer to do, as far as its wording tells. The scripted customer acts on the result,
 * and the diagnosis checks any customer against it. `earlier` is the agent's previous message.
 */
export function readInstructions(message: string, earlier = ""): Instruction[] {
  const found: Instruction[] = [];
  const lastNamed = /\b(?:turn|switch) it\b/i.test(message) ? settingsIn(earlier.toLowerCase()) : [];
  const permissions = permissionsIn(message.toLowerCase());
  let it: Antecedent = { subjects: lastNamed.length === 1 ? lastNamed : [], text: "" };
  for (const clause of clausesOf(message)) {
    const { text, conditional, sentence } = clause;
    const asks = underCondition(asksIn(clause, it, permissions), clause);
    found.push(...asks.map((ask) => ({ ...ask, conditional, sentence })));
    const subjects = settingsIn(text);
    it = { subjects: subjects.length > 0 ? subjects : it.subjects, text };
  }
  return withoutSuperseded(found).slice(0, MAX_INSTRUCTIONS);
}

function settingsIn(text: string): SubjectName[] {
  return mentionsIn(text).flatMap(({ name }) => (NEVER_AN_ANTECEDENT.includes(name) ? [] : name));
}

function asksIn({ text, mood, sentence }: Clause, it: Antecedent, permissions: string[]): AskAbout[] {
  const asksThem = /\byou\b/i.test(sentence) && (sentence.endsWith("?") || text.startsWith("let me know if"));
  if (asksThem && INVITES_PAYMENT.test(text)) {
    return [{ subject: "payment", asks: "call", call: { name: "make_payment", arguments: {} } }];
  }
  if (mood === "statement") return [];
  return mood === "question" || CHECKS.test(text) ? looksIn(text, it) : ordersIn(text, it, permissions);
}

/**
 * Applies a clause's condition to what it asks. "If it is on, toggle it" means "turn it off", and "If Wi-Fi is on, turn
 * off data" applies only while Wi-Fi is on.
 */
function underCondition(
  asks: AskAbout[],
  { before, text, conditional }: Clause,
): (AskAbout & Pick<Instruction, "onlyIf">)[] {
  if (asks.length === 0) return [];
  const condition = /\bif\b.*/.exec(`${before} ${/ if .*/.exec(text) ?? ""}`)?.[0] ?? "";
  const [state] = condition.matchAll(DIRECTION);
  const switches = conditional && state ? mentionsIn(condition).filter(({ name }) => subject(name).switch) : [];
  return asks.map((ask) => {
    if (ask.asks === "flip" && condition) return { ...ask, asks: state ? (state[1] ? "off" : "on") : "vague" };
    const other = switches.find(({ name }) => name !== ask.subject);
    return other ? { ...ask, onlyIf: { subject: other.name, on: Boolean(state?.[1]) } } : ask;
  });
}

function looksIn(text: string, it: Antecedent): AskAbout[] {
  const named = ASKS_TO_BE_NOTIFIED.test(text) ? [] : mentionsIn(text).map(({ name }) => name);
  return (/^check (?:it|that|them)\W*$/.test(text) ? it.subjects : named).map((name) => ({
    subject: name,
    asks: "check",
  }));
}

function ordersIn(text: string, it: Antecedent, permissions: string[]): AskAbout[] {
  if (NAVIGATES.test(text)) return [];
  const order = text.replace(TRAILING_REASON, "").replace(LOCATIVE_ON, "");
  const named = mentionsIn(order);
  const implied = (/\b(?:them|both|these)\b/.test(order) ? it.subjects : it.subjects.slice(-1)).map((name) => ({
    name,
    at: 0,
  }));
  // In "Find Reset to default. Tap it.", the previous clause says what is tapped.
  const picked = PICKS.test(order) && PRONOUN.test(order) ? it.text : "";
  // An unclear order counts only if it names a subject or ends in a pronoun. Tapping a setting's name only opens it.
  const mayBeVague = !PICKS.test(order) && (named.length > 0 || PRONOUN.test(order));

  return (named.length > 0 ? named : implied).flatMap(({ name, at }, index) => {
    const asks = subject(name).switch
      ? switchAsks(order, at, named[index + 1]?.at)
      : otherAsks(name, `${order} ${picked}`, permissions);
    return asks
      .filter(({ asks }) => mayBeVague || (asks !== "vague" && asks !== "check"))
      .map((ask) => ({ ...ask, subject: name }));
  });
}

/** A step that is announced and then spelled out is one step. */
function withoutSuperseded(all: Instruction[]): Instruction[] {
  const keyOf = (one: Instruction) => `${one.subject} ${one.asks === "call" ? JSON.stringify(one.call) : one.asks}`;
  const lastByKey = new Map(all.map((one) => [keyOf(one), one]));
  const spelledOut = new Set(all.filter(({ asks }) => asks !== "vague" && asks !== "check").map((one) => one.subject));
  return all.filter(
    (one) => lastByKey.get(keyOf(one)) === one && !(one.asks === "vague" && spelledOut.has(one.subject)),
  );
}

/**
 * Works out which way to set a switch. The words after the subject decide, as in "turn it off and on". If they give no
 * direction, the words before it do.
 */
function switchAsks(order: string, from: number, to: number | undefined): Ask[] {
  const all = [...order.matchAll(DIRECTION)].map(({ index, 1: on }) => ({
    index,
    asks: on ? ("on" as const) : ("off" as const),
  }));
  const after = all.filter(({ index }) => index >= from && index < (to ?? order.length));
  const before = all.findLast(({ index }) => index < from);
  const ways =
    after.length > 0
      ? after
      : [before ?? all.at(-1) ?? { asks: /^(?:toggl|flip)/.test(order) ? ("flip" as const) : ("vague" as const) }];
  return ways.map(({ asks }) => ({ asks }));
}

/** `permissions` are those that the whole message names, which stand in when the order names none. */
function otherAsks(name: SubjectName, order: string, permissions: string[]): Ask[] {
  const call = (tool: string, given = {}): Ask => ({ asks: "call", call: { name: tool, arguments: given } });
  const orVague = (asks: Ask[]): Ask[] => (asks.length > 0 ? asks : [{ asks: "vague" }]);
  const when = (words: RegExp, ask: Ask) => (words.test(order) ? [ask] : []);
  switch (name) {
    case "restart":
      return [call("reboot_device")];
    case "sim":
      return orVague(when(/^(?:re-?seat|remov|tak|eject|pop|re-?insert|put)/, call("reseat_sim_card")));
    case "payment":
      return orVague(when(/^(?:pay|accept|approv|complet|mak|follow|proceed|settl)/, call("make_payment")));
    case "apn":
      return orVague([
        ...when(/\b(?:reset|restor|default)/, call("reset_apn_settings")),
        ...when(/\bto \W?internet\b/, call("set_apn_settings", { apn_settings: {} })),
      ]);
    case "mode":
      return orVague(modeIn(order).map((mode) => call("set_network_mode_preference", { mode })));
    case "permissions": {
      const app_name = /\bbrowser\b/.test(order) ? "browser" : "messaging";
      const grants = /^(?:grant|allow|giv|enabl|turn|switch|toggl|mak|ensur)/.test(order) && !/\boff\b/.test(order);
      const named = [permissionsIn(order), permissions].find((some) => some.length > 0) ?? [];
      return orVague(grants ? named.map((permission) => call("grant_app_permission", { app_name, permission })) : []);
    }
    default:
      return [{ asks: /^(?:adjust|fix|sort|updat|chang|correct|reset)/.test(order) ? "vague" : "check" }];
  }
}

function modeIn(order: string): string[] {
  const wanted = order.replace(/\b(?:from|instead of|(?:rather|other|faster|better) than|not) \W?[2-5]g[\w/]*/g, "");
  if (/5g|automatic|fastest/.test(wanted)) return ["4g_5g_preferred"];
  const generation = /([2-4])g/.exec(wanted.replace("lte", "4g"))?.[1];
  return generation ? [`${generation}g_only`] : [];
}

/** "Phone" and "network" are everyday words, so they count only beside "permission". */
function permissionsIn(text: string): string[] {
  return PERMISSIONS.filter((name) =>
    new RegExp(name === "sms" || name === "storage" ? `\\b${name}\\b` : `\\b${name}\\W* permission`).test(text),
  );
}

/** Returns the call that carries out an instruction. A switch that is already set as asked is only checked. */
export function callFor(instruction: Instruction, device: Device): ToolCall {
  const condition = instruction.onlyIf && subject(instruction.onlyIf.subject);
  if (condition && condition.switch?.isOn(device) !== instruction.onlyIf?.on)
    return { name: condition.check, arguments: {} };
  if (instruction.asks === "call") return instruction.call;
  const { check, switch: toggle } = subject(instruction.subject);
  const isOn = toggle?.isOn(device);
  if (toggle && (instruction.asks === "flip" || instruction.asks === (isOn ? "off" : "on"))) {
    return { name: isOn ? (toggle.off ?? toggle.on) : toggle.on, arguments: {} };
  }
  return { name: check, arguments: instruction.subject === "permissions" ? { app_name: "messaging" } : {} };
}
