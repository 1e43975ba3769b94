import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { describeCommand, describeModule } from "./fingerprint.ts";

const folder = mkdtempSync(join(tmpdir(), "tavernbench-"));
afterAll(() => rmSync(folder, { recursive: true }));

it.each([
  ["a.py", (path) => describeCommand(`python ${path} --fast`)],
  ["my agent.py", (path) => describeCommand(`cd /; python "${path}"`)],
  ["a.ts", describeModule],
])("changes when %s is edited, and only then", (name, describe) => {
  const path = join(folder, name);
  const descriptions = ["one", "one", "two"].map((code) => {
    writeFileSync(path, code);
    return describe(path);
  });
  expect(descriptions[1]).toBe(descriptions[0]);
  expect(descriptions[2]).not.toBe(descriptions[0]);
});
