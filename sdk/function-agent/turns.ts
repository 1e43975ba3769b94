import type { PastAction, RunView } from "../../core/protocol/action.ts";
import type { JsonObject } from "../../core/protocol/json.ts";
import type { Briefing } from "../../core/protocol/run.ts";
import { sendable } from "../../core/protocol/sendable.ts";
import { type ChatMessage, chatMessages, resultText } from "../chat.ts";
import type { Action } from "../wire.ts";
import { addCounts, type Counts, readCounts, readReply } from "./replies.ts";

/**
 * An agent as one function, which is called for each of its turns. It returns a string, an assistant's message (whose
 * tool calls are then made for it), a framework's result, or null to give up.
 */
export type AgentFunction = (messages: ChatMessage[], tools: AgentTool[]) => unknown;

/** One of a run's tools. */
export interface AgentTool extends Readonly<Briefing["tools"][number]> {
  /**
   * Resolves to the text that the model should read, also when the call is refused. `usage` is what the function has
   * used so far in this turn. It is recorded with the call, so that it is not lost if the run ends in mid-turn.
   */
  (toolArguments?: JsonObject | string, usage?: unknown): Promise<string>;
  /** The tool as an item of `tools` in a Chat Completions request. */
  readonly schema: { type: "function"; function: Briefing["tools"][number] };
}

/** The way to a run: through the lab's API, or through the runner that started this process. */
export interface RunLink {
  view(): RunView | Promise<RunView>;
  /** Resolves to null if the run has ended. */
  act(action: Action): Promise<Pick<PastAction, "request" | "response" | "observation"> | null>;
}

/** Thrown by a tool that is used outside an agent's function, when the run is over. */
export class RunEnded extends Error {
  override readonly name = "RunEnded";
}

/** The agent's side of one run. */
export class Turns {
  readonly tools: AgentTool[];
  readonly #link: RunLink;
  /** Parallel calls reach the run in the order that they were made, and none follows its end. */
  #queue: Promise<unknown> = Promise.resolve();
  #recorded: Counts = {};
  #isOver = false;
  #stopPlaying?: (reason: unknown) => void;

  constructor(link: RunLink, { tools }: Briefing) {
    this.#link = link;
    this.tools = tools.map(({ name, description, parameters }) => {
      const call = async (given?: unknown, usage?: unknown) => this.#enqueue(callOf(name, given), readCounts(usage));
      const schema = { type: "function" as const, function: { name, description, parameters } };
      return Object.assign(Object.defineProperty(call, "name", { value: name }), { description, parameters, schema });
    });
  }

  /** Resolves when the run ends or the function gives up. Rejects with what the function threw before then. */
  async play(agent: AgentFunction): Promise<void> {
    try {
      await new Promise((resolve, reject) => {
        this.#stopPlaying = reject;
        this.#takeTurns(agent).then(resolve, reject);
      });
    } catch (error) {
      if (!(error instanceof RunEnded)) throw error;
    } finally {
      this.#isOver = true;
      await this.#queue;
    }
  }

  async #takeTurns(agent: AgentFunction): Promise<void> {
    for (;;) {
      this.#recorded = {};
      const result = await agent(chatMessages(await this.#link.view()), [...this.tools]);
      if (result === null) return;
      const { text, calls, usage } = readReply(result);
      if (calls.length === 0) await this.#enqueue({ action: "respond", content: text }, usage);
      for (const [index, { name, given }] of calls.entries()) {
        const own = index > 0 ? { same_message: true as const } : text && { content: text };
        await this.#enqueue({ ...callOf(name, given), ...own }, usage);
      }
    }
  }

  #enqueue(action: Action, usage: Counts): Promise<string> {
    const sent = this.#queue.then(() => this.#act(action, usage));
    this.#queue = sent.catch(() => {});
    return sent.catch((reason) => {
      if (!this.#stopPlaying) throw reason;
      this.#stopPlaying(reason);
      // A framework would hand a rejection to its model and go on. A call that never settles stops any loop.
      return new Promise<never>(() => {});
    });
  }

  async #act(action: Action, usage: Counts): Promise<string> {
    const past = this.#isOver ? null : await this.#link.act(sendableAction(this.#withUsage(action, usage)));
    if (past) return resultText(past);
    this.#isOver = true;
    throw new RunEnded("The run has ended.");
  }

  #withUsage(action: Action, total: Counts): Action {
    if (Object.keys(total).length === 0) return action;
    const usage = addCounts(total, this.#recorded, -1);
    this.#recorded = addCounts(this.#recorded, usage);
    if (Object.keys(usage).length > 0) return { ...action, usage };
    // The model has not been asked again since the last call, so both came from one message.
    return action.action === "call_tool" ? { ...action, same_message: true } : action;
  }
}

/** Cuts and masks a model's text, so that a long reply or an invented key does not stop the run. */
export function sendableAction(action: Action): Action {
  const entries = Object.entries(action).map(([key, value]) => [
    key,
    typeof value === "string" ? sendable(value) : value,
  ]);
  return Object.fromEntries(entries);
}

function callOf(name: string, given: unknown = {}): Action {
  return { action: "call_tool", name, arguments: typeof given === "string" ? given : JSON.stringify(given) };
}
