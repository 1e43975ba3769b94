import { expect, it } from "vitest";
import { react } from "./text-actions.ts";

const MOVE = '{"name": "move", "arguments": {"direction": "east"}}';
const east = { call: { name: "move", arguments: '{"direction": "east"}' } };

it.each([
  ["a thought and an action", `Thought:\nGo east.\nAction:\n${MOVE}`, east, "Go east."],
  ["bare JSON", MOVE, east, ""],
  ["Markdown", `**Thought:** Go.\r\n**Action:**\r\n\`\`\`json\r\n${MOVE}\r\n\`\`\``, east, "Go."],
  ["two actions, of which the last counts", `Action: {}\nAction: ${MOVE}`, east, "Action: {}"],
  ["a remark after the action", `Action: ${MOVE} That should do.`, east, ""],
  ["no arguments", 'Action: {"name": "observe"}', { call: { name: "observe", arguments: "{}" } }, ""],
  [
    "a whole number with a point",
    '{"name": "pay", "arguments": {"n": 10.0}}',
    { call: { arguments: '{"n": 10.0}' } },
    "",
  ],
  ["a message", 'Action: {"name": "respond", "arguments": {"content": "Hi"}}', { say: "Hi" }, ""],
  ["prose", "Thought: Hm.\nAction: I go east.", { say: "I go east." }, "Hm."],
  ["nothing", "", { say: "" }, ""],
  ["JSON that is cut short", MOVE.slice(0, 32), { call: { name: "move", arguments: MOVE.slice(0, 32) } }, ""],
  ["JSON with no name", '{"go": "east"}', { call: { name: "", arguments: '{"go": "east"}' } }, ""],
])("reads %s", (_name, text, move, thought) => {
  expect(react.read({ text })).toMatchObject({ moves: [move], thought });
});

it("does not say a thought aloud when no action follows it", () => {
  expect(react.read({ text: "Thought: The answer is 4." })).toEqual({
    moves: [{ say: "" }],
    thought: "The answer is 4.",
  });
});
