import { expect, it } from "vitest";
import { contentDigest } from "./task-content.ts";

const call = (given) => ({ actions: [{ name: "pay", arguments: given }] });
const TASK = { id: "1", user_id: "u", instruction: "Pay.", outputs: [], ...call('{"a": 1, "b": 2}') };

it.each([
  ["id", { id: "2" }, true],
  ["script", { script: { facts: {}, requests: [{ say: "Pay." }] } }, true],
  ["error limit", { max_errors: 3 }, true],
  ["order of arguments", call('{"b": 2, "a": 1}'), true],
  ["instruction", { instruction: "Pay twice." }, false],
  ["answer", { outputs: ["4"] }, false],
  ["argument", call('{"a": 1.0, "b": 2}'), false],
  ["setup", { setup: [{ actor: "user", name: "break", arguments: "{}" }] }, false],
])("tells whether a task with another %s is the same", (_what, change, isSame) => {
  expect(contentDigest({ ...TASK, ...change }) === contentDigest(TASK)).toBe(isSame);
});
