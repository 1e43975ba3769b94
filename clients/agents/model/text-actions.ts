import { isJsonObject } from "../../../core/protocol/json.ts";
import { rawMembers } from "../../../core/protocol/json-members.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import type { Move, Strategy } from "./strategy.ts";

const ACTION = `Action:
{"name": "<a tool's name>", "arguments": {<its arguments>}}`;
const ACTION_MARKER = /(?:(?<!\*)\*+)?Action\**:\**/g;

/** The model writes each action as JSON in its text, so this works without native tool calls. */
export const act: Strategy = textStrategy(ACTION);

/** This is `act` with a line of reasoning before each action. */
export const react: Strategy = textStrategy(`Thought:\n<one line of reasoning>\n${ACTION}`);

function textStrategy(form: string): Strategy {
  return {
    brief: ({ instructions, tools }) => ({
      instructions: [
        instructions,
        `# Tools\n\n${tools.map((tool) => JSON.stringify(tool)).join("\n")}`,
        `# Your replies\n\nEach reply takes one action, in exactly this form, with nothing after it:\n\n${form}`,
        'If the task has you write to a user, use the name "respond" and the arguments {"content": "<your message>"}.',
      ].join("\n\n"),
    }),

    read({ text }) {
      const marker = [...text.matchAll(ACTION_MARKER)].at(-1);
      const action = marker ? text.slice(marker.index + marker[0].length) : text;
      const thought = text.slice(0, marker?.index ?? 0).replace(/^\s*\**Thought\**:\**/, "");
      return { moves: [readMove(action.trim())], thought: thought.trim() };
    },

    write(move) {
      const { name, arguments: json } =
        "say" in move ? { name: "respond", arguments: JSON.stringify({ content: move.say }) } : move.call;
      return [{ type: "text", text: `Action:\n{"name": ${JSON.stringify(name)}, "arguments": ${json}}` }];
    },

    answer: (move, result) => ({ role: "user", content: "say" in move ? result : `API output: ${result}` }),
  };
}

/**
 * Reads prose as a message to the user. Text that starts like JSON is sent to the lab as a tool call even if it is
 * broken, so that the model gets the error back.
 */
function readMove(text: string): Move {
  const json = /^```(?:json)?(.*)```$/is.exec(text)?.[1]?.trim() ?? text;
  if (!json.startsWith("{")) return { say: text };

  const whole = json.slice(0, json.lastIndexOf("}") + 1);
  const { name, arguments: given } = parseJsonObject(whole) ?? {};
  if (typeof name !== "string") {
    return { call: { id: "", name: /"name"\s*:\s*"([\w.-]+)"/.exec(json)?.[1] ?? "", arguments: json } };
  }
  if (name === "respond" && isJsonObject(given) && typeof given.content === "string") return { say: given.content };
  return {
    call: { id: "", name, arguments: typeof given === "string" ? given : (rawMembers(whole).get("arguments") ?? "{}") },
  };
}
