import { resolve } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { placesIn, placesInSource, recordConstructed, whySlow } from "../support/expressions.ts";

// Without this, recheck falls back silently to a backend that is many times slower.
process.env.RECHECK_BACKEND ??= process.platform === "linux" && process.arch === "x64" ? "native" : "auto";

const places = placesInSource().filter(({ exempt }) => !exempt);
const written = places.filter(({ source }) => source !== undefined);
const constructorCalls = places.filter(({ source }) => source === undefined);

/** Loads every module that calls the constructor, and then reaches the calls that are inside functions. */
async function exercise() {
  vi.stubGlobal("location", new URL("http://localhost"));
  for (const { file } of constructorCalls) await import(resolve(file));
  const { says, serviceRun } = await import("../support/service.ts");
  for (const domain of ["retail", "airline", "telecom"]) {
    serviceRun(domain, 0, { kind: "scripted" }).play(says("Please grant the storage permission.")).end();
  }
}

async function slowAmong(expressions) {
  const slow = [];
  for (const expression of expressions) {
    const why = await whySlow(expression);
    if (why) slow.push(`${expression.at}: ${why}`);
  }
  return slow;
}

describe("the source's regular expressions", { timeout: 600_000 }, () => {
  const advice = 'Rewrite it. If it never meets long outside text, put "// slow-regex-ok: REASON" on the line above';

  it("take linear time, where they are written out", { tags: ["long"] }, async () => {
    expect(written.length).toBeGreaterThan(200);
    expect(await slowAmong(written), advice).toEqual([]);
  });

  it("take linear time, where they are built at run time", { tags: ["long"] }, async () => {
    const expected = new Set(constructorCalls.map(({ at }) => at));
    const built = (await recordConstructed(exercise)).filter(({ at }) => expected.has(at));
    const unreached = expected.difference(new Set(built.map(({ at }) => at)));
    expect.soft([...unreached], "Make exercise() reach it, or build it when its module loads").toEqual([]);
    expect(await slowAmong(built), advice).toEqual([]);
  });
});

describe("the check", () => {
  it.each([
    { kind: "gaps between words", expression: /\benable\b.*\broaming\b.*\bline\b/i, why: /polynomial/ },
    { kind: "a repeat with no anchor, in a later alternative", expression: /x|\s+$/, why: /polynomial/ },
    { kind: "a repeat in a look-behind", expression: /(?<="id": "\w*)\d(?=")/, why: /polynomial/ },
    { kind: "nested repeats", expression: /^(?:a+)+$/, why: /exponential/ },
    { kind: "an ambiguous bounded repeat", expression: /^(?:a|a){0,40}$/, why: /exponential|polynomial/ },
  ])("fails on $kind", async ({ expression, why }) => {
    expect(await whySlow(expression)).toMatch(why);
  });

  it("fails when recheck runs out of time", async () => {
    expect(await whySlow(/\b(?:pay\w*|refund\w*)\b/i, { timeout: 0 })).toBe("recheck gave no verdict: timeout");
  });

  it("exempts only the line below a comment that gives a reason", () => {
    const text = ["// slow-regex-ok: It is given one word.", "/a/;", "/b/;", "// slow-regex-ok:", "RegExp(c);"];
    expect(placesIn("some.ts", text.join("\n"))).toMatchObject([
      { at: "some.ts:2", source: "a", exempt: true },
      { at: "some.ts:3", source: "b", exempt: false },
      { at: "some.ts:5", exempt: false },
    ]);
  });
});
