import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { sandbox } from "../support/command.ts";

const box = sandbox();
afterAll(() => box.dispose());

it("tells the whole story, gives a link, and exits 0 with nothing left when there is no terminal", async () => {
  const TMPDIR = join(box.folder, "tmp");
  mkdirSync(TMPDIR);
  const { code, stdout, stderr } = await box.run(["demo"], { env: { TMPDIR } });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });

  const text = stdout.replace(/\s+/g, " ");
  const [, passed] = /(\d+) of 40 trials passed/.exec(text);
  const [, once, eightTimes] = /One try passes ([\d.]+)%.*? Eight in a row pass ([\d.]+)%/.exec(text);
  expect(Number(once)).toBeGreaterThan(60);
  expect(Number(eightTimes)).toBeLessThan(20);
  expect(text.match(/Trial \d+: .*?action \d+.*? What would have worked: /g)).toHaveLength(40 - Number(passed));
  expect(text).toMatch(
    /scripted demonstration agents.*The main cause is \w+.*won [1-8] of 8 times.*"steadier" is better/,
  );
  expect(text).toMatch(/built-in sample, not τ-bench's tasks: pass\^1 is \d.*Task \d+, trial \d: /);
  expect(stdout).toMatch(/http:\/\/127\.0\.0\.1:\d+\/local\/sign-in\//);
  expect(stdout).not.toContain("tb_");
  expect(readdirSync(box.folder)).toEqual(["tmp"]);
  expect(readdirSync(TMPDIR)).toEqual([]);
});
