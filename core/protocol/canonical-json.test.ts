import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { awkwardJson } from "../../test/support/awkward-json.ts";
import { canonicalJson, parseSealable } from "./canonical-json.ts";
import { digestOf } from "./digest.ts";

describe("canonicalJson", () => {
  it.each([
    ["sorts keys at every depth", { b: [{ z: 1, a: null }], a: true }, '{"a":true,"b":[{"a":null,"z":1}]}'],
    ["sorts by code point, not by UTF-16 unit", { "😀": 1, "\uffff": 2, "😁": 3 }, '{"\uffff":2,"😀":1,"😁":3}'],
    ["sorts digits as text", { 10: 0, 9: 0, "": 0 }, '{"":0,"10":0,"9":0}'],
    ["uses the short escapes", '"\\\b\f\n\r\t', String.raw`"\"\\\b\f\n\r\t"`],
    ["escapes other controls in lowercase", "\0\x1b\x1f", '"\\u0000\\u001b\\u001f"'],
    ["escapes nothing else", "/\x7f\u2028é<", '"/\x7f\u2028é<"'],
    ["writes minus zero as zero", [-0, 2 ** 53 - 1], "[0,9007199254740991]"],
  ])("%s", (_name, value, text) => {
    expect(canonicalJson(value)).toBe(text);
  });

  it.each([[0.5], [2 ** 53], [Number.NaN], [undefined], ["\ud800"], [{ "\udc00": 1 }]])("refuses %o", (value) => {
    expect(() => canonicalJson([value])).toThrow(TypeError);
  });

  it("hashes to the SHA-256 of its text", () => {
    expect(digestOf({})).toBe("44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a");
  });
});

describe("parseSealable", () => {
  it.each([
    ["[1.50, -0.25e1]", '["1.50","-0.25e1"]'],
    ["[9007199254740991, 9007199254740993, 1e400]", '[9007199254740991,"9007199254740993","1e400"]'],
    ["[1.0, 1E2, -0, 150e-1]", "[1,100,0,15]"],
    ["[1e-400, 1.00000000000000000001]", '["1e-400","1.00000000000000000001"]'],
    ['{"\\ud800": "a\\udfffb"}', '{"\ufffd":"a\ufffdb"}'],
    ['{"\\ud800": 1, "\\ud801": 2}', '{"\ufffd":2}'],
    ['{"__proto__": {"x": 0.5}, "\\ud800": 0}', '{"__proto__":{"x":"0.5"},"\ufffd":0}'],
  ])("reads %s as %s", (json, canonical) => {
    expect(canonicalJson(parseSealable(json))).toBe(canonical);
  });

  it("makes any JSON canonical, and a second pass changes nothing", async () => {
    const stable = (json) => {
      const canonical = canonicalJson(parseSealable(json));
      expect(canonicalJson(parseSealable(canonical))).toBe(canonical);
    };
    await fc.assert(fc.property(awkwardJson, stable), { seed: 1, numRuns: 500 });
  });
});
