import { expect, it } from "vitest";
import { parseJson } from "./parse-json.ts";

it.each(["\n", '"', "\0", "\ud800"])("reads the key %j after a key that is a backslash", (key) => {
  const parsed = ["\\", key].map((name) =>
    parseJson(JSON.stringify({ [`before ${key.charCodeAt(0)}`]: 0, [name]: 1 })),
  );
  expect(parsed.map((object) => Object.keys(object)[1])).toEqual(["\\", key]);
});

it("lets the last of equal keys win, however each is spelled, and leaves values alone", () => {
  const text = String.raw`{"a": 1, "\u0061": 2, "a": 3, "\n": 1, "\u000a" : "\"x\": \n", "\u005f_proto__": 5}`;
  expect(Object.entries(parseJson(text))).toEqual([
    ["a", 3],
    ["\n", '"x": \n'],
    ["__proto__", 5],
  ]);
});

it("throws on what is not JSON", () => {
  expect(() => parseJson(String.raw`{"\n": }`)).toThrow(SyntaxError);
});
