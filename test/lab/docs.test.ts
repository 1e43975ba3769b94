import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { SERVICE_FAILURES } from "../../protocol/failure.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { ROOT, sandbox } from "../support/command.ts";

const box = sandbox();
let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

const page = (name) => readFileSync(join(ROOT, name), "utf8");
const example = (name, marker) =>
  page(name)
    .split(/^```.*\n/m)
    .find((text, index) => index % 2 && text.includes(marker));

it("runs the README's shell example", async () => {
  const script = example("README.md", "curl").replace("npx tavernbench", '"$NODE" "$CLI"');
  const env = { ...lab.env, NODE: process.execPath, CLI: join(ROOT, "dist/cli.js"), no_proxy: "127.0.0.1" };
  const { code, stdout } = await box.run([script], { node: ["sh", "-ec"], env });
  expect([code, stdout]).toEqual([0, expect.stringContaining("After action 1, the agent gave up")]);
});

it("runs the SDK's example", async () => {
  const { code, stdout } = await box.run([example("docs/sdk.md", "import")], {
    node: [process.execPath, "--input-type=module", "--eval"],
    env: lab.env,
    cwd: ROOT,
  });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/observe, inventory[\s\S]*3 cells away[\s\S]*gave up/)]);
});

it("documents every route and every failure of the service", () => {
  const names = [
    ...Object.keys(SERVICE_FAILURES),
    ...Object.values(ROUTES).map(({ path }) => path.replace(/^\/api\/v1\/[\w-]+(?=\/)/, "")),
  ];
  expect(names.filter((name) => !page("docs/protocol.md").includes(name))).toEqual([]);
});
