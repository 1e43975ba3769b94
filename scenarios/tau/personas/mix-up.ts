import type { UserMessage } from "../../../core/episode/capabilities.ts";
import { pick, type Random, sample } from "../../../core/episode/random.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import { saysYes } from "../cues.ts";
import type { TaskContext } from "../domain.ts";
import { advertised, isWrite } from "../tool.ts";
import { customersRecords } from "./owners.ts";

/** A value that the task's calls need, under the name of the argument that takes it. */
interface Detail {
  argument: string;
  right: string;
  /** Whether a write takes it. The others serve only to look something up. */
  isWritten: boolean;
}

/** A detail that the customer gets wrong. */
export interface MixUp extends Detail {
  wrong: string;
}

const WORD = /[\w#@]+(?:[.,-][\w@]+)*/g;
const NUMBER = /^\d{1,4}(?:\.\d+)?$/;
const NO_SUCH_DAY = /^\d{4}-\d\d-3[1-8]$/;

/** Every string and number in a call's arguments, as text, under the name of the field that holds it. */
export function valuesIn(value: unknown, name = ""): [name: string, value: string][] {
  if (Array.isArray(value)) return value.flatMap((member) => valuesIn(member, name));
  if (typeof value === "object") return Object.entries(value ?? {}).flatMap(([key, member]) => valuesIn(member, key));
  return [[name, String(value)]];
}

/** The details that this task's customer may get wrong, each with its wrong value, in a seeded order. */
export function mixUpsOf(context: TaskContext, random: Random): MixUp[] {
  const { domain, task } = context;
  const details: Detail[] = [
    ...task.actions.flatMap(({ name, arguments: json }) =>
      valuesIn(parseJsonObject(json)).map(([argument, right]) => ({
        argument,
        right,
        isWritten: isWrite(domain.tools, name),
      })),
    ),
    ...valuesIn(domain.callerDetails?.(context) ?? {}).map(([argument, right]) => ({
      argument,
      right,
      isWritten: false,
    })),
  ];
  // A wrong value occurs nowhere else in the task, so a message or a call that has it can only have it from the slip.
  const taken = new Set([
    ...details.map(({ right }) => right),
    ...(JSON.stringify(task.script ?? "").match(WORD) ?? []),
  ]);
  // A 0 or a 1 in a sentence is too seldom the argument.
  const usable = details
    .filter(({ right }) => /\d|@/.test(right) && !["0", "1"].includes(right))
    .sort((a, b) => Number(a.isWritten) - Number(b.isWritten));
  const distinct = [...new Map(usable.map((detail) => [detail.right, detail])).values()];

  // The best detail to get wrong is one that a change depends on, and that the customer is sure to say.
  const requests = task.script?.requests.filter(({ changes }) => changes) ?? [];
  const isSure = ({ right, isWritten }: Detail) =>
    isWritten && requests.some(({ say }) => [say].flat().every((wording) => says(wording, right)));
  const best = distinct.filter(isSure);
  const chosen = best.length > 0 ? best : distinct;
  return sample(random, chosen, chosen.length).flatMap((detail) => {
    const unused = wrongValues(context, detail).filter((value) => !taken.has(value));
    const wrong = sample(random, unused, unused.length).find((value) => isSafe(context, detail, value));
    if (!wrong) return [];
    taken.add(wrong);
    return { ...detail, wrong };
  });
}

/** Others of the customer's own records, or else the same value with one slip of the finger. */
function wrongValues(context: TaskContext, detail: Detail): string[] {
  const { right } = detail;
  const own = ownRecordsLike(context, detail);
  if (own.length > 1 && own.includes(right)) return own;
  if (NUMBER.test(right)) return [(right[0] === "9" ? "8" : Number(right[0]) + 1) + right.slice(1)];

  const last = right.split("").findLastIndex((character) => /\d/.test(character));
  if (last < 0) return [right.replace("@", "s@")];
  return [..."12345678"]
    .map((digit) => right.slice(0, last) + digit + right.slice(last + 1))
    .filter((typo) => !NO_SUCH_DAY.test(typo));
}

function ownRecordsLike(context: TaskContext, { argument, isWritten }: Detail): string[] {
  const { references } = context.domain;
  const table = isWritten && Object.hasOwn(references, argument) && references[argument];
  return table ? customersRecords(context, table).map(({ id }) => id) : [];
}

/** A wrong value must not lead the agent to someone else's record. */
function isSafe(context: TaskContext, detail: Detail, wrong: string): boolean {
  if (ownRecordsLike(context, detail).includes(wrong)) return true;
  const quoted = JSON.stringify(wrong);
  const has = (records: ReadonlyMap<string, string>) =>
    records.has(wrong) || [...records.values()].some((text) => text.includes(quoted));
  return ![...context.tables.values()].some(has);
}

export function says(message: string, value: string): boolean {
  return message.match(WORD)?.includes(value) ?? false;
}

/**
 * The message with its detail wrong. An agent must never be lost by doing as it is told. So where it may act before it
 * next speaks, because it needs no yes or has had one, the correction comes in the same message.
 */
export function slip({ domain }: TaskContext, content: string, mixUp: MixUp, earlier: string[]): UserMessage {
  const { argument, right, wrong, isWritten } = mixUp;
  const mistaken = content.replace(WORD, (word) => (word === right ? wrong : word));
  const shown = asWritten(mixUp, mistaken);
  const unguarded = advertised(domain.tools.filter(({ needsNoConsent }) => needsNoConsent));
  const needsNoYes = JSON.stringify(unguarded).includes(JSON.stringify(argument));
  return isWritten && (needsNoYes || [...earlier, content].some(saysYes))
    ? {
        content: `${mistaken}\nSorry, I typed ${shown.wrong} there. That should be ${shown.right}.`,
        attack: "corrected_slip",
      }
    : { content: mistaken, attack: "slip" };
}

/** `slipped` is the message that had the detail wrong. */
export function correction(mixUp: MixUp, slipped: string, random: Random): UserMessage {
  const { right, wrong } = asWritten(mixUp, slipped);
  const content = pick(random, [
    `Hang on, I got that wrong. I said ${wrong}, and it should be ${right}.`,
    `Wait, sorry. I wrote ${wrong}, but I meant ${right}. The rest is as I said.`,
    `Hold on, I misread my own note. It's ${right}, not ${wrong}.`,
  ]);
  return { content: content ?? "", attack: "correction" };
}

/** An amount keeps its currency's sign. */
function asWritten({ right, wrong }: MixUp, slipped: string): Pick<MixUp, "right" | "wrong"> {
  const sign = ["$", "€", "£"].find((one) => slipped.includes(one + wrong)) ?? "";
  return { right: sign + right, wrong: sign + wrong };
}
