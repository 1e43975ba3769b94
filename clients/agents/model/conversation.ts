import type { ModelMessage } from "ai";
import type { PastAction, RunView } from "../../../core/protocol/action.ts";
import { isJsonObject } from "../../../core/protocol/json.ts";
import { pastCall, safeName } from "../../../models/lines.ts";
import type { Reply } from "../../../models/question.ts";
import { openingText, resultText } from "../../../sdk/chat.ts";
import type { Move, Strategy } from "./strategy.ts";

/** The message history of one run, in the form that is sent to the model. */
export class Conversation {
  readonly messages: ModelMessage[];
  readonly #strategy: Strategy;

  /** In a fork, the inherited actions are written as if the model had taken them itself. */
  constructor(strategy: Strategy, { first_observation, history }: RunView) {
    this.#strategy = strategy;
    // If a customer spoke first, their message opens the conversation in place of the observation.
    const opening = openingText(first_observation);
    this.messages = history[0]?.actor === "user" ? [] : [{ role: "user", content: opening }];
    for (const past of history) {
      const move = moveOf(past);
      if (past.actor === "agent") this.addReply(strategy.write(move));
      this.addResult(move, past);
    }
  }

  /**
   * Appends the model's reply, repaired where needed. Servers refuse a history with an empty message, an invalid tool
   * name or broken arguments, even when their own model wrote it.
   */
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

  /**
   * Appends what the model learns from an action. `move` is the model's move behind it, unused if the customer acted.
   */
  addResult(move: Move, past: PastAction): void {
    if (past.actor === "user") {
      // A recorded customer's tool calls are in the history too, but the agent may see only their messages.
      if (past.response.ok && past.request.action === "respond")
        this.messages.push({ role: "user", content: String(past.request.content) || "(no message)" });
    } else if ("call" in move) {
      this.messages.push(
        this.#strategy.answer({ call: { ...move.call, name: safeName(move.call.name) } }, resultText(past)),
      );
    } else if (!past.response.ok) {
      this.messages.push(this.#strategy.answer(move, resultText(past)));
    }
  }
}

function moveOf({ action_sequence, request }: PastAction): Move {
  const { action, reasoning, usage, same_message, cut_off, source_index, ...parameters } = request;
  if (action === "respond") return { say: String(request.content ?? "") };
  const [name, given = {}] = action === "call_tool" ? [request.name, request.arguments] : [action, parameters];
  return { call: pastCall(action_sequence, name, given) };
}
