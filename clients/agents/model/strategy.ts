import type { ModelMessage } from "ai";
import type { Briefing } from "../../../core/protocol/run.ts";
import type { ModelCall, Question, Reply } from "../../../models/question.ts";

/** One action in a model's reply: either a tool call or a message to the user. */
export type Move = { call: ModelCall } | { say: string };

/** A prompting strategy decides how a model learns of its tools, how its replies are parsed and how results go back. */
export interface Strategy {
  /**
   * Builds the system prompt from the briefing. It returns `tools` only if the provider's native tool calls are used.
   */
  brief(briefing: Briefing): Required<Pick<Question, "instructions">> & Pick<Question, "tools">;
  /**
   * Parses a reply into at least one move, however malformed it is. `thought` is private reasoning that the text held,
   * and `aside` is visible text beside a tool call.
   */
  read(reply: Reply): { moves: Move[]; thought?: string; aside?: string };
  /** Returns the reply that the model would have written for a move, which is how a fork's history is rebuilt. */
  write(move: Move): Reply["parts"];
  /** Returns the message that gives the model a move's result. For a `say` move, the result is always an error. */
  answer(move: Move, result: string): ModelMessage;
}
