import type { ModelMessage } from "ai";
import type { PastAction, RunView } from "../../../core/protocol/action.ts";
import type { Failure } from "../../../core/protocol/failure.ts";
import { isJsonObject } from "../../../core/protocol/json.ts";
import type { Observation } from "../../../core/protocol/run.ts";
import type { Reply } from "../../../models/ask.ts";
import { pastCall, safeName } from "../../../models/lines.ts";
import type { Move, Strategy } from "./strategy.ts";

/** One run as its model sees it. */
export class Conversation {
  readonly messages: ModelMessage[];
  readonly #strategy: Strategy;

  /** In a fork, the inherited actions read as the model's own. */
  constructor(strategy: Strategy, { first_observation, history }: RunView) {
    this.#strategy = strategy;
    // A customer opens their own conversation.
    const opening = JSON.stringify({ observation: shown(first_observation) });
    this.messages = history[0]?.actor === "user" ? [] : [{ role: "user", content: opening }];
    for (const past of history) {
      const move = moveOf(past);
      if (past.actor === "agent") this.addReply(strategy.write(move));
      this.addResult(move, past);
    }
  }

  /** Servers refuse a history with an empty message, an odd name or broken arguments, also when their own model wrote it. */
  addReply(parts: Reply["parts"]): void {
    const content = parts
      .filter((part) => part.type !== "text" || part.text.trim() !== "")
      .map((part) =>
        part.type === "tool-call"
          ? { ...part, toolName: safeName(part.toolName), input: isJsonObject(part.input) ? part.input : {} }
          : part,
      );
    if (content.every(({ type }) => type === "reasoning")) content.push({ type: "text", text: "(no reply)" });
    this.messages.push({ role: "assistant", content });
  }

  /** What the model learns from an action: its own, which was `move`, or the customer's. */
  addResult(move: Move, past: PastAction): void {
    if (past.actor === "user") {
      // With a recorded customer, the history has their calls too.
      if (past.response.ok && past.request.action === "respond")
        this.messages.push({ role: "user", content: String(past.request.content) || "(no message)" });
    } else if ("call" in move) {
      this.messages.push(
        this.#strategy.answer({ call: { ...move.call, name: safeName(move.call.name) } }, resultOf(move, past)),
      );
    } else if (!past.response.ok) {
      this.messages.push(this.#strategy.answer(move, resultOf(move, past)));
    }
  }
}

/** A tool's exact text where it has one, and otherwise all that the lab answered. */
function resultOf(move: Move, { response, observation }: PastAction): string {
  const { output } = response.ok ? response.result : response.failure.details;
  if (typeof output === "string") return output || "(no output)";
  const outcome = response.ok ? { result: response.result } : { error: errorFor(move, response.failure) };
  return JSON.stringify({ ...outcome, observation: shown(observation) });
}

/** The lab's own message would name an action, respond, that the model never wrote. */
function errorFor(move: Move, { code, message }: Failure): object {
  const spokeToNobody = "say" in move && code === "unknown_action";
  return { code, message: spokeToNobody ? "There is no user to write to. Each reply must call a tool." : message };
}

function shown({ schema_version, run_status, ...rest }: Observation): object {
  return rest;
}

function moveOf({ action_sequence, request }: PastAction): Move {
  const { action, reasoning, usage, same_message, cut_off, source_index, ...parameters } = request;
  if (action === "respond") return { say: String(request.content ?? "") };
  const [name, given = {}] = action === "call_tool" ? [request.name, request.arguments] : [action, parameters];
  return { call: pastCall(action_sequence, name, given) };
}
