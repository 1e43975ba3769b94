import type { Message } from "../../../../core/diagnosis/transcript.ts";
import type { ReplayedEpisode } from "../../../../core/episode/capabilities.ts";
import type { Quote } from "../../../../core/protocol/diagnosis.ts";
import { clipped } from "../../../../core/protocol/wording.ts";
import type { Call, ServiceCase } from "../../diagnosis/case.ts";
import { clauseOf } from "../../diagnosis/rules.ts";
import { initialChanges } from "../../environment.ts";
import { str } from "../../python/values.ts";
import type { State } from "../../state.ts";
import { describeFixCall } from "../../wire.ts";
import { type Situation, situationOf } from "../situation.ts";
import { type Request, readRequests } from "./reading.ts";
import type { Topic } from "./topics.ts";

/** One message of the agent's, and what the customer did about it. */
export interface Exchange {
  /** Undefined where the customer moved unprompted, as at the opening. */
  message?: Message;
  requests: Map<Topic, Request>;
  /** The customer's calls before they answered. */
  did: Call[];
  answer?: Message;
}

/** An ended telecom run. */
export interface PhoneCase extends ServiceCase {
  /** The world after 0, 1, 2, ... actions. */
  situations: Situation[];
  end: Situation;
  exchanges: Exchange[];
}

export function phoneCaseOf(run: ServiceCase, { actions }: ReplayedEpisode<State>): PhoneCase {
  let end = situationOf(run, initialChanges(run));
  const situations = [end];
  for (const { before, after } of actions) {
    if (before.changes !== after.changes) end = situationOf(run, after.changes);
    situations.push(end);
  }
  return { ...run, situations, end, exchanges: exchangesOf(run) };
}

function exchangesOf({ messages, allCalls }: ServiceCase): Exchange[] {
  let current: Exchange = { requests: new Map(), did: [] };
  const exchanges = [current];
  const moves = [...messages, ...allCalls.filter(({ actor }) => actor === "user")];
  for (const move of moves.sort((a, b) => a.sequence - b.sequence)) {
    if (move.actor === "user" && current.answer) {
      current = { requests: new Map(), did: [] };
      exchanges.push(current);
    }
    if ("name" in move) current.did.push(move);
    else if (move.actor === "user") current.answer = move;
    else {
      current = { message: move, requests: readRequests(move.text, [...current.requests.keys()]), did: [] };
      exchanges.push(current);
    }
  }
  return exchanges;
}

/** A call that was made, with arguments of any kind, such as "refuel_data (L1002, 2)". */
export function describeMade({ name, given }: Call): string {
  const shown = [...given].map(([key, value]) => [key, clipped(str(value), 40)]);
  return describeFixCall({ name, arguments: Object.fromEntries(shown) });
}

/** Quotes the policy's first sentence that matches. */
export function quoteRule({ policy }: ServiceCase, statedBy: RegExp): Quote | undefined {
  const quote = clauseOf(policy, statedBy);
  return quote === undefined ? undefined : { source: "policy", action_sequence: null, quote };
}

/** Quotes the task's own call of a tool, if it has one. */
export function quoteExpected({ task }: ServiceCase, tool: string): Quote | undefined {
  return task.actions.some(({ name }) => name === tool)
    ? { source: "reference", action_sequence: null, quote: tool }
    : undefined;
}
