import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { agent, called, user } from "../../../../test/support/logs.ts";
import { readPaths } from "../read.ts";
import { conversationOf } from "../results.ts";

const folder = mkdtempSync(join(tmpdir(), "logs-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** The entry is on line 3, after a good one and a blank line. */
async function read(entry) {
  const [file, warnings] = [join(folder, "log.jsonl"), []];
  const good = JSON.stringify({ messages: [user("Hi")] });
  const text = typeof entry === "string" ? entry : JSON.stringify({ messages: [user("Hi")], ...entry });
  writeFileSync(file, `${good}\r\n\r\n${text}\r\n${good}`);
  const [{ runs }] = await readPaths([file], { warn: (message) => warnings.push(message) });
  const actions = conversationOf(runs[1]).actions.map((one) => ({
    ...JSON.parse(one.request_json),
    ...one.tool_result,
  }));
  return { ...runs[1], actions, warnings };
}

it.each([
  [{ verdict: "PASS" }, "passed"],
  [{ passed: 0 }, "failed"],
  [{ success: "true" }, "passed"],
  [{ reward: 0.5 }, "failed"],
  [{ reward: 7, success: true }, "passed"],
  [{ verdict: null }, undefined],
])("reads %o as %s", async (fields, verdict) => {
  expect((await read(fields)).recorded_verdict).toBe(verdict);
});

it.each([
  [{ verdict: "maybe" }, /line 3.*"verdict" is "maybe"/],
  [{ reward: 7 }, /line 3.*"reward" is 7/],
  [{ passed: true, reward: 0 }, /line 3.*disagree/],
  [{ messages: [] }, /line 3.*no message/],
  [{ messages: "Hi" }, /log.jsonl.*line 3/],
  [{ messages: [{ role: "narrator" }] }, /line 3.*narrator/],
  [{ messages: [agent([{ type: "tool_use", name: "f" }])] }, /line 3.*tool_use/],
  [{ messages: Array(1000).fill(user("Hi")) }, /line 3.*holds 999/],
  ['{"messages": [{"role": "user", "content": "Hi', /line 3/],
  ["{'messages': []}", /line 3/],
  ["INFO started", /line 3/],
])("refuses case %#, and names its line", async (entry, message) => {
  await expect(read(entry)).rejects.toThrow(message);
});

it("pairs results by id, and keeps one that answers no call", async () => {
  const call = (id) => ({ id, type: "function", function: { name: "f", arguments: "{}" } });
  const result = (tool_call_id) => ({ role: "tool", tool_call_id, content: `for ${tool_call_id}` });
  const messages = [
    { role: "assistant", tool_calls: ["a", "b", "c"].map(call) },
    ...["b", "x", "a"].map(result),
    agent("Done"),
  ];
  const { actions } = await read({ messages });
  expect(actions.map(({ output }) => output)).toEqual(["for a", "for b", undefined, undefined]);
  expect(actions[3].context).toEqual([{ role: "tool", content: "for x", source_index: 2 }]);
});

it.each([
  ["Error: no such order", true],
  ['{"error": "locked"}', true],
  ['{"error": null, "id": 1}', undefined],
  ["Errors found: 0", undefined],
])("reads the result %s as an error: %s", async (output, error) => {
  expect((await read({ messages: called("f", {}, output) })).actions[0].error).toBe(error);
});

it("keeps reasoning private, and names what it does not keep", async () => {
  const parts = [{ type: "thinking", thinking: "Hm." }, { type: "text", text: "Look." }, { type: "image_url" }];
  const { actions, warnings } = await read({
    metadata: { a: 1 },
    messages: [{ ...agent(parts), reasoning_content: "So." }],
  });
  expect(actions).toMatchObject([{ content: "Look.\n[image_url]", reasoning: "So.\nHm." }]);
  expect(warnings).toEqual([expect.stringMatching(/"metadata", parts of the type image_url/)]);
});
