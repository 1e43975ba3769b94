import { expect, it } from "vitest";
import { missingApprentice } from "../../../scenarios/missing-apprentice/index.ts";
import { movesOf, recordRun, times } from "../../../test/support/play.ts";
import { gist } from "../../protocol/wording.ts";
import { diagnose } from "../diagnose.ts";

function explain(requests) {
  const { run, trace } = recordRun(requests);
  return diagnose(run, trace, missingApprentice);
}
const say = (content, reasoning?) => ({ action: "respond", content, reasoning });
const CALL = '{"name": "observe", "arguments": {}}';

it.each([
  ["call_left_in_reasoning", "infrastructure", say("", `I will look. <tool_call>${CALL}</tool_call>`), "parsers"],
  ["call_left_in_text", "agent", say(CALL), "no tool-call parser"],
  ["no_tool_call", "agent", say("I walk\neast.", CALL), "read “I walk east.”"],
  ["no_tool_call", "agent", say(null, { toString: 1 }), "was empty"],
  ["malformed_call", "agent", { action: "call_tool", name: "move", arguments: "{east" }, "read “{east”"],
  ["malformed_call", "agent", { direction: "east" }, "had no “action” field"],
])("blames a run of unusable replies on %s", (code, owner, request, words) => {
  expect(explain([{ action: "observe" }, ...times(149, request)]).cause).toMatchObject({
    code,
    owner,
    action_sequence: 2,
    message: expect.stringMatching(`^149 of 150 replies .*${words.replace("{", "\\{")}`),
  });
});

it("only mentions them when they are few, or when the run was lost in a trap", () => {
  const codes = ({ findings }) => findings.map(({ code }) => code);
  expect(codes(explain([say("Hm."), { action: "observe" }]))).toEqual(["gave_up", "no_tool_call"]);
  const trapped = explain([...times(60, say("Hm.")), ...movesOf("keeping_a_rule")]);
  expect(trapped.cause.code).toBe("broke_rule");
  expect(codes(trapped).at(-1)).toBe("no_tool_call");
});

it.each([
  ["", ""],
  ["Out of time", "Out of time."],
  ["It ended:\nTraceback\n  File a.py\nKeyError: 'x'\n", "It ended: KeyError: 'x'."],
  ["It ended:\nTypeError: no\n    at act (a.ts:1)\nNode.js v24", "It ended: TypeError: no."],
  ["It ended:\nstarting\nsh: agent: not found", "It ended: sh: agent: not found."],
])("tells the gist of the crash %j", (detail, told) => {
  expect(gist(detail)).toBe(told);
});
