import type { AssistantModelMessage, ModelMessage } from "ai";
import type { Action } from "../core/protocol/action.ts";
import type { Briefing } from "../core/protocol/run.ts";
import type { Sampling } from "./sampling.ts";
import type { SentSettings } from "./sent-settings.ts";

export interface Question extends Sampling {
  instructions?: string;
  messages: ModelMessage[];
  tools?: Briefing["tools"];
}

export interface ModelCall {
  id: string;
  name: string;
  /** The arguments are exactly as the provider gave them, whether or not they are valid JSON. */
  arguments: string;
}

export interface Reply {
  /** What the model said, with no private thought, however the server marked that. */
  text: string;
  reasoning: string;
  calls: ModelCall[];
  /** The reply as it goes into the conversation's history, with the signatures that some providers expect back. */
  parts: Exclude<AssistantModelMessage["content"], string>;
  /** The server's error message, if it could not parse the model's tool call and so did not pass it on. */
  unparsed?: string;
  /** Whether the reply was cut off by the limit on output tokens. */
  cutOff: boolean;
  usage?: Action["usage"];
  /** The model that answered, which may be a dated version of the one asked for. */
  version?: string;
  sent: SentSettings;
  /** How long the successful attempt took. Failed attempts and the waits between them are not counted. */
  elapsedMs: number;
}
