import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";
import { linesIn, pasteIn } from "./paste.ts";
import { auditOnPhone, box, button, lab, page, region, textOf, visit } from "./visit.ts";

const paste = (line) => pasteIn(join(box.folder, "project"), line);
const played = async (...flags) =>
  JSON.parse((await box.run(["run", ...flags, "--json"], { env: lab.env, cwd: join(box.folder, "project") })).stdout);

it("shows fork and resume lines that work when pasted, once what the lab does not keep is filled in", async () => {
  await paste(`echo 'export default { act: () => ({ action: "observe" }) };' > my-agent.js`);
  const own = await played("--agent", "./my-agent.js", "--trials", "1", "--max-actions", "2");
  await visit(`/runs/${own.report.tasks[0].trials[0].run_id}/actions/1`);
  await textOf(page.locator("main")).toContain("--agent ./my-agent.js");
  const fork = (await linesIn(page)).find((line) => line.includes(" fork "));
  expect(JSON.parse(await paste(`${fork} --trials 1 --json`)).runs[0].agent_metadata.agent_name).toBe("my-agent.js");

  using model = await provider(WIRES.chat, () => ({ text: "Goodbye." }), { key: null });
  writeFileSync(join(box.folder, "project/it's brief.md"), "Be brief.");
  const flags = `--scenario retail --task-ids 0 --trials 2 --max-actions 1 --concurrency 1 --agent tool-calling --model tiny --price 1000,1000 --max-cost 0.000001 --base-url ${model.url}`;
  const { trial_set, report } = await played(...flags.split(" "), "--instructions", "it's brief.md");
  await visit(`/trial-sets/${trial_set.id}`);
  const unscored = region("Without a score");
  expect(await unscored.getByRole("button", { name: "Fill in to copy" }).isDisabled()).toBe(true);
  await unscored.getByLabel("The model's server").fill(model.url);
  await unscored.getByLabel("The instructions that it had").fill("it's brief.md");
  await auditOnPhone();
  expect(await paste((await linesIn(unscored))[0])).toContain("0 of 2 trials passed, and all were scored");

  // What was typed for the set is there on its runs' pages too.
  await page.evaluate(
    (path) => history.pushState(null, "", path),
    `/runs/${report.tasks[0].trials[0].run_id}/actions/2`,
  );
  await page.getByText("Fork from here").click();
  await textOf(page.locator("main")).toMatch(/--base-url http.*--price 1000,1000 --max-cost \d/);
  const capped = (await linesIn(page)).find((line) => line.includes(" fork "));
  expect(JSON.parse(await paste(`${capped} --trials 1 --json`)).runs[0].outcome.passed).toBe(false);
});

it("shows examples on the public page that work when pasted into an empty folder", { tags: ["long"] }, async () => {
  await visit("/account/keys");
  await page.getByLabel("Label").fill("examples");
  await button("Create key").click();
  const exports = await region("New key").locator("pre").innerText();
  await visit("/");
  await textOf(region("Python")).toContain("clients/python");
  const outputs = await Promise.all(
    ["Python", "TypeScript", "HTTP"].map(async (way) => paste([exports, ...(await linesIn(region(way)))].join("\n"))),
  );
  for (const output of outputs) expect(output).toMatch(/run_status/);
  await paste((await linesIn(page)).find((line) => line.endsWith("init bank")));
  expect(await paste("ls bank")).toContain("rules.yaml");
});
