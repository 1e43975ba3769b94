import type { Quote } from "../../protocol/diagnosis.ts";
import { quoteSaid } from "../candidate.ts";
import type { Case, Change } from "../goal.ts";
import { type Act, does, sentencesOf, sentencesThat } from "../speech.ts";
import { type Message, saidBy } from "../transcript.ts";
import { leavesIn, type Names, type Records } from "../values.ts";
import { mentions } from "../words.ts";

/** A bare "Shall I go ahead?" or "That's done." is about whatever is at hand. */
export const BARE_MESSAGE_CHARS = 40;

/** Tells which parts of a conversation are about one change. */
export class Subject {
  /** The action at which the agent first saw the record, or 0 if it never did. */
  readonly openedAt: number;
  /** Of the things with a price that the change names. */
  readonly lowestPrice: number | undefined;
  readonly #run: Case;
  readonly #change: Change;
  readonly #titles: string[];
  readonly #parts: Names[];
  readonly #otherTargets: string[];

  constructor(run: Case, records: Records, change: Change) {
    this.#run = run;
    this.#change = change;
    this.#titles = records.titlesIn(change.arguments);
    this.#parts = leavesIn(change.arguments)
      .slice(0, 30)
      .map((leaf) => records.namesOf(leaf, undefined));
    const prices = this.#parts.flatMap(({ price }) => price ?? []);
    this.lowestPrice = prices.length > 0 ? Math.min(...prices) : undefined;
    const opening = run.calls.find((call) => call.ok && run.goal.isLookup(call) && run.goal.opens(call, change.target));
    this.openedAt = opening?.sequence ?? 0;
    const targets = new Set(change.target ? run.calls.flatMap((call) => run.goal.targetOf(call) ?? []) : []);
    this.#otherTargets = [...targets].filter((id) => id !== change.target).slice(0, 20);
  }

  /** Whether a text speaks of this kind of change. */
  isOnTopic(text: string): boolean {
    return this.#change.topic.test(text);
  }

  /** Whether a text names the record, or a thing that the change is about. */
  isNamedIn(text: string): boolean {
    const { target } = this.#change;
    return (target !== undefined && mentions(text, target)) || this.#titles.some((title) => mentions(text, title));
  }

  /** How many of the change's arguments a text names. */
  partsNamedIn(text: string): number {
    return this.#parts.filter(({ marks }) => marks.some((mark) => mentions(text, mark))).length;
  }

  /** Quotes the sentence of a message that is most plainly about this change, or about one `aspect` of it. */
  quote(message: Message, aspect?: RegExp): Quote {
    const all = sentencesOf(message.text);
    const onAspect = all.filter((sentence) => aspect?.test(sentence));
    const sentences = onAspect.length > 0 ? onAspect : all.filter((sentence) => this.isOnTopic(sentence));
    const plainest = sentences.find((sentence) => this.isNamedIn(sentence));
    return quoteSaid(
      message,
      plainest ?? sentences.find((sentence) => this.partsNamedIn(sentence) > 0) ?? sentences[0],
    );
  }

  /** Whether a text names other records and not this one. */
  isElsewhere(text: string): boolean {
    return !this.isNamedIn(text) && this.#otherTargets.some((id) => mentions(text, id));
  }

  isIn(text: string): boolean {
    return this.isOnTopic(text) && !this.isElsewhere(text);
  }

  /** The messages in which a player performs an act, text beside a call included. Each comes with the sentence that fits this subject best. */
  acts(actor: "agent" | "user", act: Act): { message: Message; sentence: string }[] {
    const { asides } = this.#run;
    const said = [...saidBy(actor, this.#run), ...(actor === "agent" ? asides : [])].sort(
      (a, b) => a.sequence - b.sequence,
    );
    return said.flatMap((message) => {
      const sentences = sentencesThat(act, message.text);
      const sentence =
        sentences.find((one) => this.isOnTopic(one) && this.isNamedIn(one)) ??
        sentences.find((one) => this.isIn(one)) ??
        sentences[0];
      return sentence === undefined ? [] : { message, sentence };
    });
  }

  /** The messages before an action in which the agent put this change to the customer. */
  offers(before?: number): Message[] {
    const isAboutIt = (text: string) =>
      this.isIn(text) || text.length < BARE_MESSAGE_CHARS || this.partsNamedIn(text) > 2;
    return saidBy("agent", this.#run, before).filter(({ text }) => isAboutIt(text) && does("asks_to_confirm", text));
  }
}
