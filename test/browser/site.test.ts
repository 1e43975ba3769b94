import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { Client } from "../../sdk/index.ts";
import { hashPassword } from "../../worker/secrets.ts";
import { openStoredDatabase, playMoves, sandbox } from "../support/command.ts";
import { movesOf } from "../support/play.ts";
import { BYE, calls, hears, says } from "../support/service.ts";
import { launchChromium, openPage } from "./chromium.ts";

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

let browser;
let box;
let page;
let problems;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());
beforeEach(async () => {
  box = sandbox();
  ({ page, problems } = await openPage(browser));
});
afterEach(async () => {
  await page.close();
  await box.dispose();
  expect(problems).toEqual([]);
});

const region = (name) => page.getByRole("region", { name, exact: true });
const button = (name) => page.getByRole("button", { name });
const textOf = (locator) => expect.poll(() => locator.innerText(), { timeout: 15_000 });

/** Stops the lab, changes its database, and starts it again on the same port. */
async function withStoredData(lab, change) {
  lab.child.kill();
  await lab.exited;
  const database = openStoredDatabase(box.home);
  change(database);
  database.close();
  return box.serve(lab.port);
}

it("takes an owner from a new key to the action at which its agent failed", async () => {
  const lab = await box.serve();
  await page.goto(lab.sign_in_url);
  await page.getByRole("link", { name: "Create an API key" }).click();
  await page.getByLabel("Label").fill(MARKUP);
  await button("Create key").click();
  const [apiKey] = /tb_\w+/.exec(await region("New key").innerText());
  await page.reload();
  await textOf(page.getByRole("table")).toContain(MARKUP);
  expect(await page.content()).not.toContain(apiKey);

  const client = new Client({ host: lab.host, apiKey });
  const moves = movesOf("remembering").map((move) => ({ ...move, reasoning: MARKUP }));
  const runId = await playMoves(client, moves, { agent_metadata: { agent_name: MARKUP } });
  await page.getByRole("link", { name: "Runs" }).click();
  await textOf(page.getByRole("table")).toMatch(/failed\s+false_report/);
  await page.getByTitle(runId).click();

  await textOf(region("Diagnosis")).toMatch(
    /At action 35, the agent gave the wrong knock[\s\S]*Knock two slow, then three quick/,
  );
  await textOf(region("Selected action")).toContain("Action 35: reply npc_wren 1");
  await textOf(region("Selected action")).toContain(MARKUP);
  await textOf(region("Provenance")).toContain("missing-apprentice/2026-08-28");
  await textOf(region("Seal")).toContain((await client.export(runId)).integrity.sealed_sha256);
  expect(await page.locator("main img, main b").count()).toBe(0);

  await region("Diagnosis").getByRole("link", { name: "Action 7" }).click();
  await textOf(region("After")).toContain("two slow, then three quick");
  await page.locator("[aria-current=step]").press("ArrowDown");
  await textOf(region("Selected action")).toContain("Action 8: move east");
  expect(page.url()).toBe(`${lab.host}/runs/${runId}/actions/8`);

  await page.getByRole("link", { name: "API keys" }).click();
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("row", { name: "bold" }).getByRole("button", { name: "Revoke" }).click();
  await textOf(page.getByRole("table")).toContain("Revoked");
  await expect(client.listRuns()).rejects.toMatchObject({ status: 401 });
});

it("shows a customer-service run's conversation, grading and policy findings", async () => {
  const { client, sign_in_url, host } = await box.serve();
  const { run } = await client.startRun({ scenario_id: "retail", task_id: "0", user: { kind: "recorded" } });
  const cancel = calls("cancel_pending_order", { order_id: "#W2611340", reason: "no longer needed" });
  for (const action of [hears(MARKUP), calls("get_order_details", { order_id: "#W0" }), cancel, says("Done."), BYE]) {
    await client.act(run.id, action);
  }
  await page.goto(sign_in_url);
  await page.goto(`${host}/runs/${run.id}/actions/1`);

  await textOf(region("Grading")).toMatch(/failed\s+The database differs in 1 field.*not checked.*does not count/s);
  await textOf(region("Grading").getByRole("table")).toMatch(
    /cancel_reason\s+"ordered by mistake"\s+"no longer needed"/,
  );
  await textOf(region("Other findings")).toMatch(/policy\s+Action 3\s*acted_before_identifying/);
  await region("Conversation").getByText("get_order_details").click();
  await textOf(region("Conversation")).toMatch(/Customer\s+<img.*refused.*Error: order not found.*Agent\s+Done/s);
  expect(await page.locator("main img, main b").count()).toBe(0);
  expect(await region("Selected action").innerText()).not.toContain("Fork from here");

  await region("Grading").getByRole("link", { name: "Action 3" }).click();
  await textOf(region("Selected action")).toContain(`tavernbench fork ${run.id} --at 3`);
  await page.setViewportSize({ width: 375, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

it("leads from a trial set's figures and grid to the action at which a trial failed", async () => {
  const { client, sign_in_url, host } = await box.serve();
  const { id, task_ids } = await client.createTrialSet({ scenario_id: "missing_apprentice", label: MARKUP, trials: 3 });
  const slot = (trial) => ({ trial_set_id: id, task_id: task_ids[0], trial });
  await playMoves(client, movesOf("preparing"), slot(0));
  await playMoves(client, movesOf("remembering"), slot(1));
  await page.goto(sign_in_url);
  await page.goto(`${host}/trial-sets/${id}`);

  await textOf(page.getByRole("heading", { level: 1 })).toBe(MARKUP);
  await textOf(page.getByRole("main")).toContain(
    "0 of 2 scored trials passed. The set is incomplete: 1 of its 3 trials has no score.",
  );
  await textOf(region("Reliability").getByRole("table")).toMatch(/1\s+0.0% \(0.0% to 84.2%\)/);
  expect(await region("Trials").getByRole("link").count()).toBe(2);
  expect(await region("Why it failed").getByRole("listitem").count()).toBe(2);
  await region("Trials").getByRole("link", { name: "trial 1: failed" }).click();
  await textOf(region("Selected action")).toContain("Action 35");

  await page.goto(`${host}/trial-sets/set_absent`);
  await textOf(page.getByRole("alert")).toContain("no such trial set");
});

it("signs in with a password, comes back to the page that was asked for, and signs out", async () => {
  const first = await box.serve();
  const runId = await playMoves(first.client, [{ action: "flee" }, { action: "observe" }]);
  const lab = await withStoredData(first, (database) =>
    database.prepare("UPDATE accounts SET password_hash = ?").run(hashPassword("the right password")),
  );

  await page.goto(`${lab.host}/runs/${runId}/actions/1`);
  const signIn = async (password) => {
    await page.getByLabel("Username").fill("Owner");
    await page.getByLabel("Password").fill(password);
    await button("Sign in").click();
  };
  await signIn("a wrong password");
  await textOf(page.getByRole("alert")).toContain("The username or the password is wrong");
  await signIn("the right password");
  await textOf(region("Selected action")).toContain("lifecycle: not_in_fight");

  await lab.client.abort(runId);
  await textOf(region("Diagnosis")).toContain("gave up");
  await page.goto(`${lab.host}/runs/run_absent`);
  await textOf(page.getByRole("alert")).toContain("There is no such run");
  await button("Sign out").click();
  await page.getByLabel("Password").waitFor();
  await page.reload();
  await textOf(page.getByRole("heading")).toBe("Sign in");
});

it("shows a run as failed once a byte of its stored trace has changed", async () => {
  const lab = await box.serve();
  const runId = await playMoves(lab.client, movesOf("preparing"));
  await page.goto(lab.sign_in_url);
  await page.goto(`${lab.host}/runs/${runId}`);
  await textOf(page.getByRole("main")).toContain("Seal verified");

  await withStoredData(lab, (database) => {
    const { bytes } = database.prepare("SELECT bytes FROM trace_chunks").get();
    bytes[500] ^= 1;
    database.prepare("UPDATE trace_chunks SET bytes = ?").run(bytes);
  });
  await page.reload();
  await textOf(page.getByRole("alert")).toContain("The seal failed");
  expect(await page.getByRole("main").innerText()).not.toContain("Seal verified");
  expect((await lab.client.evidence(runId)).integrity.status).toBe("failed");
});
