import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { modelAgent } from "../../clients/agents/model/agent.ts";
import { retail } from "../../scenarios/tau/retail/index.ts";
import { ROOT, sandbox } from "../support/command.ts";
import { BYE, calls, hears, says, serviceRun } from "../support/service.ts";

const box = sandbox();
afterAll(() => box.dispose());

const blocks = readFileSync(join(ROOT, "docs/extending.md"), "utf8")
  .split(/^```.*\n/m)
  .filter((_, index) => index % 2);

/** Loads the example that says it is this file, as if it were there. */
function load(path) {
  const resolve = (name) =>
    name === "zod" ? join(ROOT, "node_modules/zod/index.js") : join(ROOT, dirname(path), name);
  const file = join(box.folder, path.replaceAll("/", "-"));
  writeFileSync(
    file,
    blocks
      .find((text) => text.startsWith(`// ${path}`))
      .replace(/from "(.+)"/g, (_, name) => `from "${resolve(name)}"`),
  );
  return import(file);
}

it("adds a team's own tasks and policy", async () => {
  const script = `tavernbench() { "$NODE" "$CLI" "$@"; }\n${blocks.find((text) => text.includes("datasets add"))}`;
  const { stdout } = await box.run([script], {
    node: ["sh", "-ec"],
    env: { NODE: process.execPath, CLI: join(ROOT, "dist/cli.js") },
  });
  expect(stdout).toContain("2 of 2 trials passed");
});

it("adds a domain", async () => {
  const { library } = await load("scenarios/tau/library/index.ts");
  const play = (...requests) =>
    serviceRun("library", 0, { domain: library })
      .play(hears("I am ada_1."), says("Shall I?"), hears("Yes."), ...requests, says("Well."), BYE)
      .end();
  expect(play(calls("renew_loan", { loan_id: "L1" })).passed).toBe(true);
  expect(play().cause.code).toBe("missing_write");
});

it("adds an agent strategy", async () => {
  const { planning } = await load("clients/agents/model/planning.ts");
  const view = serviceRun("retail", 0, { kind: "scripted" }).view();
  const ask = async ({ instructions }) => ({ text: instructions.split("\n").at(-1), calls: [], parts: [] });
  const agent = modelAgent({ strategy: planning, examples: [], toolCalls: "all" }, view.briefing, ask);
  expect((await agent.act(view)).content).toContain("write your plan");
});

it("adds a diagnosis rule", async () => {
  const { largeCancellation } = await load("scenarios/tau/retail/large-cancellation.ts");
  const domain = { ...retail, rules: [largeCancellation] };
  const cancel = (order_id) =>
    serviceRun("retail", 0, { domain })
      .play(calls("cancel_pending_order", { order_id, reason: "no longer needed" }))
      .end().policy;
  expect([cancel("#W3050112"), cancel("#W2611340")].map((codes) => codes.includes("large_cancellation"))).toEqual([
    true,
    false,
  ]);
});
