import type { JsonObject } from "../protocol/json.ts";
import type { Call, Transcript } from "./transcript.ts";

// What a scenario tells the detectors about a task whose grade rests on changes to records. The detectors know no domain.

/** Each fault costs a pass over the transcript. This many of each sort keeps a diagnosis linear in the run's length. */
export const MAX_FAULTS = 6;

/** A rule of the policy that a change breaks. */
export interface Breach {
  code: string;
  /** What an agent that breaks it does, as the title of a fix. */
  title: string;
  /** If the rule is about one part of a change, an offer that breaks it speaks of that part in these words. */
  aspect?: RegExp;
  /** Completes "The agent ...". */
  what: string;
  /** The sentence of the policy that says so, if it can be found. */
  clause: string | undefined;
}

/** A change, whether the task expects it or the agent made it. */
export interface Change {
  name: string;
  arguments: JsonObject;
  /** The id of the record that it is about, unless that is the customer's own. */
  target: string | undefined;
  /** Matches the words by which a conversation refers to this kind of change. */
  topic: RegExp;
  breaches: Breach[];
}

export interface WantedChange extends Change {
  /** The arguments as the reference has them. */
  written: string;
  /** The agent's change after which this one could no longer be made, as a replay shows. */
  lockedOutBy: Call | undefined;
  /** A rule that forbids it on what the customer said, though not on what their instruction holds. */
  barredAsTold: Breach | undefined;
}

export interface MadeChange extends Change, Call {
  /** What it cost the customer. It is negative for a refund. */
  charged: number;
  /** Whether the lab checks any rule of the policy for this kind of change. */
  hasRules: boolean;
}

/** A wanted change and a made one that belong together, or one that stands alone. */
export type Fault =
  | { wanted: WantedChange; made: MadeChange }
  | { wanted: WantedChange; made?: undefined }
  | { wanted?: undefined; made: MadeChange };

export interface Goal {
  /** What the customer was told to do, which the agent never sees. */
  instruction: string;
  /** Those that account for a difference at the end: the agent's in their order, and then those that were never made. */
  faults: Fault[];
  /** The answers that the grader looked for and did not find. */
  missingAnswers: string[];
  /** Whether the reference makes any change at all. */
  expectsChanges: boolean;
  /** The id of the customer, or "" if the task does not say. */
  customerId: string;
  /** The call that handed the customer to a person. */
  transfer: Call | undefined;
  /** Whether the customer's own words ended the run. */
  customerLeft: boolean;
  /** The customer's records and those that the reference reads, as JSON texts, whether or not the agent opened them. */
  records: string[];
  /** Whether a value is in the instruction, or in any record that the agent may read. */
  isKnowable(value: string): boolean;
  isLookup(call: Call): boolean;
  /** Whether a call showed the agent this record in full. */
  opens(call: Call, target: string | undefined): boolean;
  /** The id of the record that a call is about. */
  targetOf(call: Call): string | undefined;
}

/** A failed run, as the detectors that need a goal see it. */
export type Case = Transcript & { goal: Goal };
