import type { Finding, Quote } from "../../protocol/diagnosis.ts";
import { quoteInstruction, quoteSaid } from "../candidate.ts";
import type { Case, MadeChange, WantedChange } from "../goal.ts";
import { does, sentencesOf } from "../speech.ts";
import { type Call, type Message, saidBy } from "../transcript.ts";
import { type Difference, type Names, type Records, refersTo } from "../values.ts";
import { mentions, quoted } from "../words.ts";
import type { Subject } from "./subject.ts";

/** Where a wrong value and the right one appear before the call that used the wrong one. */
export interface Trail {
  run: Case;
  wanted: WantedChange;
  made: MadeChange;
  subject: Subject;
  difference: Difference;
  right: Names;
  wrong: Names;
  hasRight(text: string): boolean;
  hasWrong(text: string): boolean;
  /** The lookup that showed the right value. */
  shown: Call | undefined;
  /** The sentence of the instruction that gives the right value. */
  told: Quote | undefined;
  /** Nothing in the instruction or from the customer tells the right value from the wrong one. */
  isOpen: boolean;
  details: Finding["details"];
}

export function follow(
  run: Case,
  records: Records,
  wanted: WantedChange,
  made: MadeChange,
  subject: Subject,
  difference: Difference,
): Trail {
  const [right, wrong] = [
    records.namesOf(difference.right, difference.wrong),
    records.namesOf(difference.wrong, difference.right),
  ];
  // A count is named by its figure in a sentence that says what is counted, as in "2 free bags" for nonfree_baggages.
  const counted = stemOf(difference.path.split(/[_.]/).at(-1));
  const has = (value: Difference["right"], names: Names) => (text: string) =>
    typeof value === "number"
      ? sentencesOf(text).some(
          (sentence) => mentions(sentence, String(value)) && (value > 9 || sentence.toLowerCase().includes(counted)),
        )
      : refersTo(text, names);
  const [hasRight, hasWrong] = [has(difference.right, right), has(difference.wrong, wrong)];
  const shown = run.calls.find(
    (call) =>
      call.sequence < made.sequence &&
      call.ok &&
      typeof difference.right === "string" &&
      mentions(call.output, difference.right),
  );
  const details = {
    fault_type: "used_wrong_tool_argument",
    tool: made.name,
    argument: difference.path,
    expected: JSON.stringify(difference.right) ?? "nothing",
    actual: JSON.stringify(difference.wrong) ?? "nothing",
    shown_at: shown?.sequence,
  };
  const told = quoteInstruction(run.goal.instruction, hasRight);
  const wishes = [run.goal.instruction, ...saidBy("user", run, made.sequence).map(({ text }) => text)];
  const favoursIt = (text: string) =>
    does("picks_best", text) || [...right.marks, ...right.traits].some((name) => mentions(text, name));
  // A value that has only its id may be described in ways that cannot be matched, such as "the afternoon one".
  const isDescribed = right.traits.length > 0 || right.marks.length > 1;
  const isOpen = isDescribed && difference.wrong !== undefined && !wishes.some(favoursIt);
  return { run, wanted, made, subject, difference, right, wrong, hasRight, hasWrong, shown, told, isOpen, details };
}

/** Such as "used HAT901, where the task expects HAT902". */
export function instead({ difference: { path, ...values }, right, wrong }: Trail): string {
  const field = path
    .replace(/\[\d+\]/g, "")
    .split(".")
    .at(-1)
    ?.replaceAll("_", " ");
  if (values.wrong === undefined) return `left out ${right.label}, which the task expects`;
  if (values.right === undefined) return `included ${wrong.label}, which the task does not expect`;
  return `had ${quoted(wrong.label)} for the ${field}, where the task expects ${quoted(right.label)}`;
}

export function quoteValue(message: Message, has: (text: string) => boolean): Quote {
  return quoteSaid(message, sentencesOf(message.text).find(has));
}

/** Enough of an argument's name to find it in prose: "bag" for baggages, "pay" for payment. */
export function stemOf(word = ""): string {
  return word.slice(0, 3);
}
