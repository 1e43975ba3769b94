/** @module-tag long */
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { afterAll, expect, it } from "vitest";
import { ROOT, sandbox } from "../support/command.ts";
import { listen } from "../support/provider.ts";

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

it("tells a login with two accounts to choose one, and only a missing login to sign in", async () => {
  const accounts = ["a", "b"].map((letter) => ({ id: letter.repeat(32), name: `Team ${letter}` }));
  const results = {
    "/accounts": accounts,
    "/memberships": accounts.map((account) => ({ account })),
    "/user": { email: "operator@example.com" },
    "/user/tokens/verify": { status: "active" },
  };
  using api = await listen(({ url }) => {
    const result = results[url.split("?")[0]];
    const errors = result ? [] : [{ code: 7003, message: "No such route." }];
    return { status: result ? 200 : 404, body: { success: Boolean(result), errors, result } };
  });
  const deploy = (env) =>
    box.run([], {
      node: [process.execPath, "scripts/deploy/main.ts"],
      cwd: ROOT,
      env: {
        HOME: box.folder,
        XDG_CONFIG_HOME: box.folder,
        WRANGLER_SEND_METRICS: "false",
        CLOUDFLARE_API_BASE_URL: api.url,
        CLOUDFLARE_API_TOKEN: "token",
        CLOUDFLARE_API_KEY: undefined,
        CLOUDFLARE_ACCOUNT_ID: undefined,
        ...env,
      },
    });

  const { code, stderr } = await deploy({});
  expect(code).toBe(1);
  expect(stderr).toContain(`CLOUDFLARE_ACCOUNT_ID=${accounts[1].id} npm run deploy`);
  expect(stderr).not.toContain("Sign in");
  expect((await deploy({ CLOUDFLARE_ACCOUNT_ID: "c".repeat(32) })).stderr).toContain("not one of this login's");
  expect((await deploy({ CLOUDFLARE_API_TOKEN: undefined })).stderr).toContain("Sign in");
});
