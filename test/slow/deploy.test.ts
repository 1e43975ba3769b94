import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { afterAll, expect, it } from "vitest";
import { ROOT, sandbox } from "../support/command.ts";

const box = sandbox();
afterAll(() => box.dispose());

it("deploys a Worker that has none of the local lab's code", () => {
  execFileSync("wrangler", ["deploy", "--dry-run", "--outdir", box.folder], { cwd: ROOT, stdio: "pipe" });
  const traces = (file) =>
    ["/local/sign-in", "CONTROL_SECRET", "/api/v1/research-runs"].map((text) =>
      readFileSync(file, "utf8").includes(text),
    );
  expect(traces(join(box.folder, "index.js"))).toEqual([false, false, true]);
  expect(traces(join(ROOT, "dist/lab/worker.js"))).toEqual([true, true, true]);
});

it("has a migration for every change to the schema", () => {
  const copy = join(box.folder, "sql");
  cpSync(join(ROOT, "migrations/sql"), copy, { recursive: true });
  const args = ["generate", "--dialect", "sqlite", "--schema", "store/schema.ts", "--out", relative(ROOT, copy)];
  expect(execFileSync("drizzle-kit", args, { cwd: ROOT, encoding: "utf8" })).toContain("No schema changes");
  expect(readdirSync(copy)).toEqual(readdirSync(join(ROOT, "migrations/sql")));
});
