import type { Case, Change } from "../goal.ts";
import { type Act, does, sentencesThat } from "../speech.ts";
import { type Message, saidBy } from "../transcript.ts";
import type { Records } from "../values.ts";
import { mentions } from "../words.ts";

/** Tells which parts of a conversation are about one change. */
export class Subject {
  readonly #run: Case;
  readonly #change: Change;
  readonly #titles: string[];
  readonly #otherTargets: string[];

  constructor(run: Case, records: Records, change: Change) {
    this.#run = run;
    this.#change = change;
    this.#titles = records.titlesIn(change.arguments);
    const targets = new Set(run.calls.flatMap((call) => run.goal.targetOf(call) ?? []));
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

  /** Whether a text names other records and not this one. */
  isElsewhere(text: string): boolean {
    return !this.isNamedIn(text) && this.#otherTargets.some((id) => mentions(text, id));
  }

  isIn(text: string): boolean {
    return this.isOnTopic(text) && !this.isElsewhere(text);
  }

  /** The messages in which a player performs an act, each with the sentence that fits this subject best. */
  acts(actor: "agent" | "user", act: Act, before?: number): { message: Message; sentence: string }[] {
    return saidBy(actor, this.#run, before).flatMap((message) => {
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
    return saidBy("agent", this.#run, before).filter(({ text }) => this.isIn(text) && does("asks_to_confirm", text));
  }
}
