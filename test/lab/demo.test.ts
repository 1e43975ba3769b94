import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { sandbox } from "../support/command.ts";

const box = sandbox();
afterAll(() => box.dispose());

it("explains each failure, gives a link, and exits 0 with nothing left when there is no terminal", async () => {
  const TMPDIR = join(box.folder, "tmp");
  mkdirSync(TMPDIR);
  const { code, stdout, stderr } = await box.run(["demo"], { env: { TMPDIR } });
  expect([code, stderr]).toEqual([0, ""]);

  const episodes = stdout.split(/^Episode \d+ /m).slice(1);
  const failures = episodes.filter((text) => text.startsWith("failed"));
  expect(failures.length).toBeGreaterThan(1);
  expect(episodes.length).toBeGreaterThan(failures.length);
  for (const text of failures) expect(text).toMatch(/Why +A\w+ action \d+[\s\S]*Would have worked +\w/);
  expect(stdout).toMatch(/http:\/\/127\.0\.0\.1:\d+\/local\/sign-in\//);
  expect(stdout).not.toContain("tb_");
  expect([readdirSync(box.folder), readdirSync(TMPDIR)]).toEqual([["tmp"], []]);
});
