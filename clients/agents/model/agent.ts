import type { Briefing } from "../../../core/protocol/run.ts";
import { sendable } from "../../../core/protocol/sendable.ts";
import { splitThought } from "../../../core/protocol/thoughts.ts";
import type { Question, Reply } from "../../../models/question.ts";
import type { Agent } from "../../../sdk/agent.ts";
import type { Action } from "../../../sdk/wire.ts";
import { Conversation } from "./conversation.ts";
import type { Move, Strategy } from "./strategy.ts";

export interface ModelAgentOptions {
  strategy: Strategy;
  /** Whether to play every tool call of a message, or as τ-bench does, only its first. */
  toolCalls: "all" | "first";
  /** Whether the model's earlier reasoning is sent back to it with the conversation. */
  reasoningHistory: "keep" | "drop";
  examples: string[];
}

/**
 * Creates an agent that plays any scenario from its briefing. It holds one conversation, so each run needs a new agent.
 */
export function modelAgent(
  habits: ModelAgentOptions,
  briefing: Briefing,
  ask: (question: Question) => Promise<Reply>,
): Agent {
  const { strategy, examples } = habits;
  let conversation: Conversation | undefined;
  const { instructions, tools } = strategy.brief(briefing);
  const numbered = examples.map((example, index) => `# Example ${index + 1}\n\n${example}`);
  const question = { instructions: [instructions, ...numbered].join("\n\n"), tools };

  let seenActions: number | undefined;
  let queuedMoves: Move[] = [];
  let lastMove: Move | undefined;
  return {
    async act(view) {
      const { history } = view;
      conversation ??= new Conversation(strategy, view);
      for (const past of history.slice(seenActions ?? history.length))
        conversation.addResult(lastMove ?? { say: "" }, past);
      seenActions = history.length;
      lastMove = queuedMoves.shift();
      if (lastMove) return { ...actionOf(lastMove), same_message: true };

      const reply = await ask({ ...question, messages: conversation.messages });
      const { moves, thought, aside } = strategy.read(reply);
      [lastMove = { say: "" }, ...queuedMoves] = habits.toolCalls === "all" ? moves : moves.slice(0, 1);
      // A model that was offered no tools may call one anyway. That call is not played, so it would never get a result.
      conversation.addReply(keptParts(reply, habits).filter(({ type }) => tools || type !== "tool-call"));
      return {
        ...(reply.unparsed ? unparsedCall(reply.unparsed) : actionOf(lastMove)),
        ...(aside && { content: sendable(aside) }),
        reasoning: sendable([reply.reasoning, thought].filter(Boolean).join("\n\n")) || undefined,
        usage: reply.usage,
        cut_off: reply.cutOff || undefined,
      };
    },
  };
}

function keptParts({ parts }: Reply, { toolCalls, reasoningHistory }: ModelAgentOptions): Reply["parts"] {
  const firstCall = parts.find(({ type }) => type === "tool-call");
  const withoutThought = (part: Reply["parts"][number]) =>
    part.type === "text" && reasoningHistory === "drop" ? { ...part, text: splitThought(part.text).speech } : part;
  return parts.map(withoutThought).filter((part) => {
    if (part.type === "reasoning") return reasoningHistory === "keep";
    return part.type !== "tool-call" || toolCalls === "all" || part === firstCall;
  });
}

function actionOf(move: Move): Action {
  if ("say" in move) return { action: "respond", content: sendable(move.say) };
  return { action: "call_tool", name: sendable(move.call.name), arguments: sendable(move.call.arguments) };
}

/**
 * Stands in for a tool call that the server could not parse, of which only the error message survives. Sent as the
 * arguments, that message costs an action like any other broken JSON.
 */
function unparsedCall(serverMessage: string): Action {
  return { action: "call_tool", name: "", arguments: serverMessage };
}
