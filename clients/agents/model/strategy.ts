import type { ModelMessage } from "ai";
import type { Briefing } from "../../../core/protocol/run.ts";
import type { ModelCall, Question, Reply } from "../../../models/ask.ts";

/** One action, as a model's message holds it. */
export type Move = { call: ModelCall } | { say: string };

/** How a model is told of its tools, how its replies are read, and how their results go back. */
export interface Strategy {
  brief(briefing: Briefing): Required<Pick<Question, "instructions">> & Pick<Question, "tools">;
  /** At least one move. `thought` is whatever text came with them. */
  read(reply: Reply): { moves: Move[]; thought: string };
  /** The message that the model would have written for a move that a fork inherits. */
  write(move: Move): Reply["parts"];
  /** Gives the model the result of a move. */
  answer(move: Move, result: string): ModelMessage;
}
