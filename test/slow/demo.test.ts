import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { ROOT, sandbox } from "../support/command.ts";

const box = sandbox();
afterAll(() => box.dispose());

it("tells the whole story, gives a link, and exits 0 with nothing left when there is no terminal", async () => {
  const TMPDIR = join(box.folder, "tmp");
  mkdirSync(TMPDIR);
  const { code, stdout, stderr } = await box.run(["demo"], { env: { TMPDIR } });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });

  const text = stdout.replace(/\s+/g, " ");
  expect(text).toMatch(/scripted demonstration agents.*built-in sample, not τ-bench's tasks.*One try passes \d/);
  expect(text).toMatch(/What to fix .* 1\. .*at most [\d.]+ points to pass\^1/);
  const [, inReadme] = /```text\n([^`]+)```/.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  expect(text).toContain(inReadme.replace(/\s+/g, " "));
  const [, provedAt] = /Point of no return [^.]*?action (\d+)/i.exec(text);
  expect(text).toContain(`The agent stops winning after action ${provedAt}, by an estimate`);
  expect(text).toMatch(/against a fresh control.*The change is better.*Proved by search/);
  expect(stdout).toMatch(/http:\/\/127\.0\.0\.1:\d+\/local\/sign-in\//);
  expect(stdout).not.toContain("tb_");
  expect(readdirSync(box.folder)).toEqual(["tmp"]);
  expect(readdirSync(TMPDIR)).toEqual([]);
});
