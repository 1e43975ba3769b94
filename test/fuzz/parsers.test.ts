import * as fc from "fast-check";
import { expect, it } from "vitest";
import { PythonError, readPythonTasks } from "../../clients/formats/datasets/python-tasks.ts";
import { canonicalJson, parseSealable } from "../../core/protocol/canonical-json.ts";
import { findCredential, maskCredentials } from "../../core/protocol/credentials.ts";
import { decodeJson, decodeText, UnreadableText } from "../../core/protocol/decode-text.ts";
import { jsonDepth } from "../../core/protocol/json.ts";
import { rawMembers, withoutMember } from "../../core/protocol/json-members.ts";
import { parseJson } from "../../core/protocol/parse-json.ts";
import { findSealFault } from "../../core/protocol/seal.ts";
import { evaluate } from "../../scenarios/tau/python/calculate.ts";
import { dumps, JsonError, loads } from "../../scenarios/tau/python/json.ts";
import { ToolError } from "../../scenarios/tau/python/values.ts";
import { awkwardAction, awkwardJson } from "../support/awkward-json.ts";
import { recordRun } from "../support/play.ts";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
const holds = (arbitrary, check) =>
  fc.assert(
    fc.property(arbitrary, (value) => void check(value)),
    RUNS,
  );

const SCRAPS = [
  ..."{}[]()\"'\\,:=-+*/.e0 \n\r\t\0#",
  "\\u",
  "\\x",
  "\\N{",
  "\\U0011",
  "\ud800",
  "NaN",
  "**",
  "//",
  "'''",
  "9".repeat(400),
  "[".repeat(3000),
  "(".repeat(3000),
];

/** Sound text with a few pieces cut out, repeated or put in. */
const damaged = (sound) =>
  fc
    .tuple(sound, fc.array(fc.tuple(fc.nat(), fc.nat(6), fc.option(fc.constantFrom(...SCRAPS))), { maxLength: 3 }))
    .map(([text, edits]) =>
      edits.reduce((rest, [where, length, scrap]) => {
        const at = where % (rest.length + 1);
        return rest.slice(0, at) + (scrap ?? rest.slice(at, at + length).repeat(2)) + rest.slice(at + length);
      }, text),
    );

/** What `read` gives, or undefined if it refuses in the way that it should. */
function readOr(Refusal, read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

it("reads JSON as JSON.parse does, and all of it sealably", () => {
  holds(damaged(awkwardJson), (text) => {
    const valid = readOr(SyntaxError, () => JSON.parse(text)) !== undefined;
    expect(readOr(SyntaxError, () => parseJson(text)) !== undefined).toBe(valid);
    if (!valid || jsonDepth(text) > 64) return;
    const canonical = canonicalJson(parseSealable(text));
    expect(canonicalJson(parseSealable(canonical))).toBe(canonical);
  });
});

it("takes an object's members apart without changing any", () => {
  holds(awkwardAction, (text) => {
    const members = [...rawMembers(text)].map(([key, raw]) => [key, parseJson(raw)]);
    expect(new Map(members)).toEqual(new Map(Object.entries(parseJson(text))));
    expect([...rawMembers(withoutMember(text, "usage"))]).toEqual(
      [...rawMembers(text)].filter(([key]) => key !== "usage"),
    );
  });
});

it("reads and writes Python's JSON, or refuses it", () => {
  holds(damaged(awkwardJson), (text) => {
    const value = readOr(JsonError, () => loads(text));
    if (value !== undefined) expect(dumps(loads(dumps(value)))).toBe(dumps(value));
    else if (jsonDepth(text) < 64) expect(() => JSON.parse(text)).toThrow();
  });
});

it("calculates a number, or refuses as a tool does", () => {
  holds(damaged(fc.constantFrom("(1.5 + 2) * -3 / 4", "2 ** 10 // 3 - .5", "9 ** 9 ** 2")), (text) => {
    expect(["number", "undefined"]).toContain(typeof readOr(ToolError, () => evaluate(text)));
  });
});

it("reads a Python task file, or says where it cannot", () => {
  const file = `from x import Task\nTASKS = [Task(user_id="a\\n\\x41\\u00e9" 'b', actions=[Action(name='''n''', kwargs={"k": [-1, 2.5e3, None, (True)]})])]  # end\n`;
  holds(damaged(fc.constant(file)), (text) => {
    expect(readOr(PythonError, () => dumps(readPythonTasks(text))) ?? "[").toMatch(/^\[/);
  });
});

it("reads any bytes as a file, or says why not", () => {
  const marked = fc
    .tuple(fc.constantFrom([], [255, 254], [254, 255], [239, 187, 191]), fc.uint8Array())
    .map(([mark, rest]) => Uint8Array.of(...mark, ...rest));
  holds(marked, (bytes) => expect(() => readOr(UnreadableText, () => decodeJson(decodeText(bytes)))).not.toThrow());
});

it("never verifies a trace that has changed, and never throws on one", () => {
  const evidence = recordRun([{ action: "observe" }]);
  holds(damaged(fc.constant(JSON.stringify(evidence))), (text) => {
    const changed = readOr(SyntaxError, () => parseJson(text));
    if (findSealFault(changed) === null) expect(changed.trace).toMatchObject(evidence.trace);
  });
});

it("leaves nothing in masked text that would be refused", () => {
  const secrets = fc.constantFrom(
    `key tb_${"a".repeat(32)} end`,
    `Authorization: Bearer ${"aB3".repeat(9)}`,
    "https://user:secret@host.test/x",
  );
  holds(damaged(secrets), (text) => expect(findCredential(JSON.stringify(maskCredentials(text)))).toBeNull());
});
