import type { ModelMessage } from "ai";
import { parseJsonObject } from "../core/protocol/parse-json.ts";
import type { ModelUser, UserBrief } from "../core/protocol/user.ts";
import { type Line, openingLines } from "./lines.ts";
import { mannerOf } from "./personas.ts";
import type { ModelCall, Question, Reply } from "./question.ts";

const THOUGHT = /(?:(?<!\*)\*+)?Thought:\**/i;
const VERIFY_CANDIDATES = 3;
const MAX_ATTEMPTS = 3;

/** `reasoning` is private: the agent must not see it. */
type Message = { content: string; reasoning?: string };
export type Speech = Message | { calls: ModelCall[]; reasoning?: string };

type Draft = Pick<Reply, "text" | "calls">;
type Ask = (question: Question) => Promise<Draft>;

const REACT_FORM =
  "When you write, use this form. Only what follows the second heading is sent.\n\nThought:\n<your private reasoning>\nUser Response:\n<your message>";

/** Asks a model for the customer's next message or tool calls. Returns null if it keeps giving neither. */
export async function speakAsCustomer(
  user: ModelUser,
  brief: UserBrief,
  lines: Line[],
  ask: Ask,
): Promise<Speech | null> {
  const persona = user.persona && mannerOf(user.persona);
  const customer = new Customer(brief, persona, lines, ask);
  for (let tried = 0; tried < MAX_ATTEMPTS; tried++) {
    const { text, calls } = await customer.draft(user.kind === "react" ? REACT_FORM : undefined);
    if (brief.tools.length > 0 && calls.length > 0) return { calls, reasoning: text || undefined };
    const message = await FINISH_DRAFT[user.kind](text, customer, brief);
    if (message.content.trim() !== "") return message;
  }
  return null;
}

/** Each kind of simulated user turns the model's first draft into the message to send in its own way. */
const FINISH_DRAFT: Record<
  ModelUser["kind"],
  (text: string, customer: Customer, brief: UserBrief) => Promise<Message>
> = {
  llm: async (content) => ({ content }),

  async react(text, _customer, { stopToken }) {
    const [before = "", ...after] = text.split(/(?:(?<!\*)\*+)?User Response:\**/i);
    const [response, ...afterthoughts] = after.at(-1)?.split(THOUGHT) ?? [];
    // With a thought and no response, nothing can be sent without giving the thought away.
    const content = response?.trim() ?? (THOUGHT.test(text) ? (text.includes(stopToken) ? stopToken : "") : text);
    const thoughts = [before.replace(THOUGHT, ""), ...afterthoughts].join("").trim();
    return { content, reasoning: after.length > 0 ? thoughts : undefined };
  },

  async verify(first, customer) {
    const rejected: string[] = [];
    for (let content = first; ; content = (await customer.draft()).text) {
      if (rejected.length + 1 === VERIFY_CANDIDATES || (await customer.accepts(content))) {
        return { content, reasoning: rejected.map((draft) => `Rejected: ${draft}`).join("\n") || undefined };
      }
      rejected.push(content);
    }
  },

  async reflection(first, customer) {
    if (await customer.accepts(first)) return { content: first };
    const critique = await customer.critique(first);
    const { text: second } = await customer.draft(
      `A reviewer turned down your draft, "${first}". Take their advice:\n${critique}`,
    );
    return { content: (await customer.accepts(second)) ? second : first, reasoning: critique };
  },
};

class Customer {
  readonly #brief: UserBrief;
  readonly #situation: string;
  readonly #lines: Line[];
  readonly #ask: Ask;

  constructor(brief: UserBrief, persona: string | undefined, lines: Line[], ask: Ask) {
    const tag = brief.guidelines ? "scenario" : "your_situation";
    const manner = persona ? `\n\n<your_manner>\n${persona}\n</your_manner>` : "";
    this.#brief = brief;
    this.#situation = `<${tag}>\n${brief.instruction}\n</${tag}>${manner}`;
    const seen = [...openingLines(brief), ...lines].filter(({ actor, call }) => actor === "user" || !call);
    // Some providers refuse a chat that opens with the model's own message.
    this.#lines = seen[0]?.actor === "agent" ? seen : [{ actor: "agent", text: brief.greeting }, ...seen];
    this.#ask = ask;
  }

  draft(more?: string): Promise<Draft> {
    const { guidelines, tools } = this.#brief;
    const rules = guidelines ? `${guidelines}\n\n${this.#situation}` : defaultRules(this.#brief, this.#situation);
    const messages = this.#lines.flatMap(messagesOf);
    return this.#ask({
      instructions: more ? `${rules}\n\n${more}` : rules,
      messages,
      ...(tools.length > 0 && { tools }),
    });
  }

  async accepts(draft: string): Promise<boolean> {
    return /true/i.test(
      await this.#review(draft, "Is the draft right for this customer? Answer true or false, and nothing else."),
    );
  }

  critique(draft: string): Promise<string> {
    return this.#review(
      draft,
      "The draft was turned down. Say briefly what is wrong with it, and what the customer should write.",
    );
  }

  async #review(draft: string, question: string): Promise<string> {
    const chat = this.#lines
      .map(
        ({ actor, text, call }) =>
          `${call ? `Customer's ${this.#brief.toolsLabel} (${call.name})` : actor === "agent" ? "Agent" : "Customer"}: ${text}`,
      )
      .join("\n");
    const content = `${this.#situation}\n\n<chat>\n${chat}\n</chat>\n\n<draft>\n${draft}\n</draft>\n\n${question}`;
    const instructions =
      "You review the next message of a simulated customer. It must keep to their situation and invent nothing.";
    return (await this.#ask({ instructions, messages: [{ role: "user", content }] })).text;
  }
}

function defaultRules({ rules, stopToken }: UserBrief, situation: string): string {
  return [
    `You play a customer in a chat with a support agent.\n\n${situation}\n`,
    "Write only the customer's next message, short and natural, in your own words.",
    "- Give a fact when it is needed or asked for, and not all at once.",
    "- Invent nothing. If the agent asks for something that your situation does not say, answer that you do not have it.",
    ...rules.map((rule) => `- ${rule}`),
    `- When your goal is met, or cannot be, reply with ${stopToken} and nothing else. Never write it while the agent still has something to do, such as a change that you have just agreed to.`,
  ].join("\n");
}

/** The model writes the customer's side, so to it the agent is the user. */
function messagesOf({ actor, text, call }: Line): ModelMessage[] {
  if (!call) return [{ role: actor === "agent" ? "user" : "assistant", content: text.trim() || "(no message)" }];
  const named = { toolCallId: call.id, toolName: call.name };
  return [
    { role: "assistant", content: [{ type: "tool-call", ...named, input: parseJsonObject(call.arguments) ?? {} }] },
    { role: "tool", content: [{ type: "tool-result", ...named, output: { type: "text", value: text } }] },
  ];
}
