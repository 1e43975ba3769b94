import type { ReplayedAction } from "../episode/capabilities.ts";
import type { Actor } from "../protocol/action.ts";
import type { JsonObject } from "../protocol/json.ts";
import { splitThought } from "../protocol/thoughts.ts";

export interface Message {
  sequence: number;
  actor: Actor;
  /** What was said, without any private thought. */
  text: string;
}

export interface Call {
  sequence: number;
  actor: Actor;
  name: string;
  arguments: JsonObject;
  /** The arguments as they were written, if they were sent as text. */
  written: string;
  ok: boolean;
  /** What the caller really saw. */
  output: string;
}

/** Who said and called what, in order. It holds nothing of a scenario's state. */
export interface Transcript<Made extends Call = Call> {
  messages: Message[];
  /** The agent's calls. */
  calls: Made[];
  /** The user's calls too. */
  allCalls: Made[];
  /** What the agent wrote beside its calls, which nobody heard. */
  asides: Message[];
  /** The agent's private reasoning. */
  thoughts: Message[];
  /** The sequence of the last action. */
  last: number | null;
}

/** `extend` adds what a scenario knows about each call. */
export function transcriptOf<State, Made extends Call>(
  actions: ReplayedAction<State>[],
  extend: (call: Call, action: ReplayedAction<State>) => Made,
): Transcript<Made> {
  const [messages, asides, thoughts, allCalls]: [Message[], Message[], Message[], Made[]] = [[], [], [], []];
  for (const action of actions) {
    const { sequence, actor, request, call, response, output } = action;
    const { speech, thought } = splitThought(typeof request.content === "string" ? request.content : "");
    const note = (list: Message[], text: unknown) =>
      actor === "agent" && typeof text === "string" && text && list.push({ sequence, actor, text });
    for (const text of [request.reasoning, thought]) note(thoughts, text);
    if (request.action === "respond" && response.ok) messages.push({ sequence, actor, text: speech });
    if (request.action !== "call_tool" || !call) continue;
    note(asides, speech);
    const written = typeof request.arguments === "string" ? request.arguments : "";
    allCalls.push(extend({ sequence, actor, ...call, written, ok: response.ok, output }, action));
  }
  const calls = allCalls.filter(({ actor }) => actor === "agent");
  return { messages, calls, allCalls, asides, thoughts, last: actions.at(-1)?.sequence ?? null };
}

/** What one player said before an action. */
export function saidBy(
  actor: Actor,
  { messages }: Pick<Transcript, "messages">,
  before = Number.POSITIVE_INFINITY,
): Message[] {
  return messages.filter((message) => message.actor === actor && message.sequence < before);
}

/** The first thing that a player said after an action. */
export function nextBy(actor: Actor, { messages }: Pick<Transcript, "messages">, after: number): Message | undefined {
  return messages.find((message) => message.actor === actor && message.sequence > after);
}

/** The last thing that a player said before an action. */
export function lastBy(
  actor: Actor,
  { messages }: Pick<Transcript, "messages">,
  before = Number.POSITIVE_INFINITY,
): Message | undefined {
  return messages.findLast((message) => message.actor === actor && message.sequence < before);
}
