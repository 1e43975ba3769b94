import { expect, it } from "vitest";
import { readWhole } from "../../test/support/pages.ts";
import { pageOf } from "./paging.ts";

const page = (reply, place = {}) => pageOf(reply, place, (next) => ({ tool: "read", arguments: next }));
const list = (length, make) => Array.from({ length }, (_, index) => make(index));
const fields = (length, make) => Object.fromEntries(list(length, (index) => [`a/~${index}`, make(index)]));

it("leaves a reply of 50 kB as it is, and cuts one that is a byte longer", () => {
  const text = "x".repeat(50_000 - '{"text":""}'.length);
  expect(page({ text })).toEqual({ text });
  expect(page({ text: `${text}x` }).more).toHaveLength(1);
});

it.each([
  ["many items", list(3000, (index) => ({ index, text: "word ".repeat(10) }))],
  ["items that no page holds", list(3, (index) => ({ index, text: "a".repeat(60_000), json: '"\n'.repeat(30_000) }))],
  ["a text of emoji and escapes", "😀\0😀".repeat(30_000)],
  ["many small fields", fields(20_000, (index) => index)],
  ["many large fields", fields(100, () => "y".repeat(2000))],
  ["fields within fields", fields(30, () => fields(30, () => "z".repeat(250)))],
  ["lists within lists", [[[list(30_000, (index) => index)]], 1]],
])("gives all of %s, in pages that fit and that keep the small fields", async (_name, long) => {
  const reply = { run: { id: "run_1" }, long, second: long, status: "verified" };
  function read(place) {
    const text = JSON.stringify(page(reply, place));
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(50_000);
    expect(text).not.toMatch(/\\ud[89a-f]/);
    return JSON.parse(text);
  }
  expect(read()).toMatchObject({ run: reply.run, status: "verified" });
  expect(JSON.stringify(await readWhole(read(), (call) => read(call.arguments)))).toBe(JSON.stringify(reply));
});

it.each([{ path: "/nothing" }, { path: "/constructor" }, { path: "/text/0" }, { from: 1 }])("refuses %j", (place) => {
  expect(() => page({ text: "text" }, place)).toThrow("from `more`");
});
