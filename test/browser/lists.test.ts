import { expect, it } from "vitest";
import { playMoves } from "../support/command.ts";
import { movesOf } from "../support/play.ts";
import { BYE, calls, hears, says } from "../support/service.ts";
import {
  audit,
  auditOnPhone,
  box,
  button,
  declineNextQuestion,
  expectRefusals,
  lab,
  link,
  MARKUP,
  page,
  region,
  table,
  textOf,
  urlOf,
  visit,
} from "./visit.ts";

const rowsOf = (name) => expect.poll(() => table(name).locator("tbody tr").count(), { timeout: 15_000 });

/** Holds each cell of a table to being in view at a phone's width, and wide enough for a word. */
async function expectWholeOnPhone(name) {
  await page.setViewportSize({ width: 390, height: 500 });
  const cells = await table(name)
    .locator("td:visible")
    .evaluateAll((found) => found.map((cell) => cell.getBoundingClientRect().toJSON()));
  expect(cells.length).toBeGreaterThan(2);
  expect(cells.filter(({ right, width }) => right > 390 || width < 120)).toEqual([]);
}

it("filters and pages runs, with the filters in the URL", async () => {
  await visit("/runs");
  await textOf(region("No runs yet")).toContain("run --agent flaky");
  await audit();
  const forgot = await playMoves(lab.client, movesOf("remembering"), {
    participant_code: "P1",
    agent_metadata: { config_label: MARKUP },
  });
  await lab.client.fork(forgot, 3);
  await lab.client.startRun({ scenario_id: "retail", agent_metadata: { agent_name: "oracle" } });
  await Promise.all(Array.from({ length: 50 }, () => playMoves(lab.client, [])));
  await page.reload();
  await rowsOf("Runs").toBe(50);
  await button("Show older").click();
  await textOf(table("Runs")).toMatch(/oracle oracle.*fork.*failed\s+forgot_detail at 35/s);

  await link("forgot_detail").click();
  await rowsOf("Runs").toBe(1);
  await page.getByText("More filters").click();
  await page.getByLabel("Participant").fill("P1");
  await page.getByLabel("Configuration").fill(MARKUP);
  await page.getByLabel("Status").selectOption("failed");
  await page.getByLabel("Verdict").selectOption("failed");
  await urlOf().toMatch(
    /^\/runs\?verdict=failed&cause=forgot_detail&status=failed&config_label=%3Cimg.*&participant_code=P1$/,
  );
  await page.reload();
  await textOf(table("Runs")).toContain(MARKUP);
  await audit();

  await page.getByLabel("Task", { exact: true }).fill("never applied");
  await link("Clear").click();
  await page.getByLabel("Participant").fill("nor this");
  await link("Clear").click();
  await page.getByLabel("Scenario").selectOption("retail");
  await urlOf().toBe("/runs?scenario_id=retail");
  await textOf(table("Runs")).toMatch(/^(?!.*missing_apprentice).*retail, task 0/s);
  const { started_at } = (await lab.client.listRuns({ scenario_id: "retail" })).runs[0];
  const today = new Date(started_at).toLocaleDateString("sv", { timeZone: "Asia/Tokyo" });
  await visit(`/runs?scenario_id=retail&from=${today}&to=${today}`);
  await rowsOf("Runs").toBe(1);
  await page.getByLabel("To", { exact: true }).fill("2020-01-01");
  await button("Filter").click();
  await textOf(page.getByRole("main")).toContain("No run matches");
  await visit("/runs?from=soon");
  await textOf(page.getByRole("alert")).toContain("must be a date");
});

async function playSet(fields, abilities) {
  const { id } = await lab.client.createTrialSet({ scenario_id: "missing_apprentice", trials: 3, ...fields });
  await Promise.all(
    abilities.map((ability, trial) =>
      playMoves(lab.client, movesOf(ability), { trial_set_id: id, task_id: "0", trial }),
    ),
  );
  return id;
}

it("leads from the table of configurations to a comparison, and on to the action at which two trials part", {
  tags: ["long"],
}, async () => {
  await visit("/trial-sets");
  await textOf(page.getByRole("main")).toContain("No trial sets yet");
  await playSet({ label: "before", agent_metadata: { agent_name: "oracle" } }, [undefined, undefined, undefined]);
  await playSet({ label: MARKUP, origin: "import" }, [undefined, "remembering"]);
  await page.reload();
  await textOf(table("Trial sets")).toMatch(
    /imported.*2 of 3\s+50.0%.*forgot_detail.*before\s+oracle.*3 of 3\s+100.0%/s,
  );
  await page.getByLabel("Compare <img").check();
  await page.getByLabel("Compare before").check();
  await audit();
  await link("Compare these two").click();

  await textOf(region("Verdict")).toMatch(/No clear difference: pass\^1 differs by -50.0 points.*is incomplete/s);
  await textOf(table("Tasks that changed")).toMatch(/always passed before\s+3 of 3.*1 of 2/s);
  await audit();
  await link("Align").click();
  await textOf(region("First difference")).toContain('the left run did "reply npc_wren 3"');
  await textOf(page.locator("li[aria-current]")).toMatch(/reply npc_wren 3.*reply npc_wren 1/s);
  await audit();
  await page.setViewportSize({ width: 390, height: 700 });
  expect((await page.locator("li[aria-current] .what").first().boundingBox()).width).toBeGreaterThan(120);
  await page.locator("li[aria-current] a").last().click();
  await textOf(page.getByRole("main")).toMatch(/imported.*Action 35: reply npc_wren 1/s);
});

it("shows a set's figures, causes, grid and gaps, leaves a faulty task out, and deletes the set", async () => {
  const id = await playSet({ label: MARKUP }, [undefined, "remembering"]);
  await visit("/trial-sets");
  await textOf(table("Trial sets")).toContain("Forgets a detail that it was told earlier");
  await visit(`/trial-sets/${id}`);
  await textOf(page.getByRole("main")).toContain(
    "1 of 2 scored trials passed. The set is incomplete: 1 of its 3 trials has no score.",
  );
  await textOf(table("Figures by k")).toMatch(/if the unscored fail\s+1\s+50.0% \(1.3% to 98.7%\).*33.3%/s);
  await textOf(region("Without a score")).toMatch(/not tried\s+1 trial.*The command did not play this set/s);
  await audit();
  await link("Forgets a detail that it was told earlier forgot_detail 1").click();
  await rowsOf("Runs").toBe(1);
  await page.goBack();

  await region("Trials").getByRole("link", { name: "trial 1: failed" }).click();
  await link("Align with a passing trial").waitFor();
  await page.getByLabel("Note", { exact: true }).fill("The knock is ambiguous.");
  await page.getByLabel("This task is faulty").check();
  await button("Add note").click();
  await textOf(region("Review notes")).toContain("This task is faulty. The knock");
  await page.goBack();
  await textOf(page.getByRole("main")).toMatch(/without faulty tasks.*marked faulty/s);

  await button("Delete").click();
  await textOf(page.getByRole("main")).toContain("No trial sets yet");

  const script = { scenario_id: "missing_apprentice", agent_metadata: { agent_name: "flaky", provider: "built-in" } };
  const running = await lab.client.createTrialSet({ ...script, label: "running", trials: 1 });
  await lab.client.startRun({ ...script, trial_set_id: running.id, task_id: "0", trial: 0 });
  await visit(`/trial-sets/${running.id}`);
  await textOf(region("Without a score")).toMatch(/still active.*ends the active runs unscored.*--resume set_/s);
  const asked = declineNextQuestion();
  await button("Delete").click();
  expect(await asked).toContain("nothing that was played is kept");
});

it("leads a set's page with what to fix, and from there to each run's action", async () => {
  const { id } = await lab.client.createTrialSet({
    scenario_id: "retail",
    task_ids: ["0"],
    trials: 2,
    label: "fixes",
    user: { kind: "recorded" },
  });
  const cancel = calls("cancel_pending_order", { order_id: "#W2611340", reason: "no longer needed" });
  const moves = [hears(`Cancel #W2611340, which I ordered by mistake. ${MARKUP}`), cancel, says("Done."), BYE];
  const play = (trial) =>
    playMoves(lab.client, moves, { scenario_id: "retail", trial_set_id: id, task_id: "0", trial });
  const runs = [await play(0), await play(1)];
  const [fix] = (await lab.client.getTrialSet(id)).report.fixes;
  await visit(`/trial-sets/${id}`);

  const fixes = region("What to fix");
  await textOf(fixes).toMatch(/2 failures: 2 the agent's.*2 runs of task 0.*Failing every time: task 0/s);
  await textOf(fixes).toContain(`1. ${fix.title}`);
  await textOf(fixes).toContain(fix.examples[0].quote);
  await fixes.getByText("Try a change").click();
  await textOf(fixes).toContain(`retest ${id} --fix 1 --instructions FILE`);
  expect(await page.getByRole("heading", { level: 2 }).first().innerText()).toBe("What to fix");
  const hrefs = await fixes
    .getByRole("list", { name: "The runs of fix 1" })
    .getByRole("link")
    .evaluateAll((links) => links.map((own) => own.pathname));
  expect(hrefs).toEqual(runs.map((run) => `/runs/${run}/actions/2`));
  await auditOnPhone();
  await link("Task 0, action 2").click();
  await textOf(region("Selected action")).toContain("cancel_pending_order");
});

it("finds runs from a set's counts, and tells sets of one label apart, on a phone too", async () => {
  const fields = { scenario_id: "retail", task_ids: ["0"], trials: 2, label: "flaky", user: { kind: "recorded" } };
  const cancel = calls("cancel_pending_order", { order_id: "#W2611340", reason: "no longer needed" });
  async function playRetail(slip_rate, moves) {
    const { id } = await lab.client.createTrialSet({ ...fields, settings: { slip_rate } });
    for (const [trial, words] of ["Ça presse", "No hurry"].entries())
      await playMoves(lab.client, [hears(words), ...moves, BYE], {
        scenario_id: "retail",
        trial_set_id: id,
        task_id: "0",
        trial,
      });
    return id;
  }
  const id = await playRetail("0.9", [cancel, says("Done.")]);
  await visit(`/trial-sets/${id}`);
  await link("Acts before it has identified the customer acted_before_identifying 2").click();
  await rowsOf("Runs").toBe(2);
  await textOf(page.getByLabel("Finding")).toContain("Acts before it has identified the customer (2)");
  await page.getByLabel("Words").fill("ÇA PRESSE");
  await page.getByLabel("Tool").selectOption("cancel_pending_order");
  await rowsOf("Runs").toBe(1);
  const [{ summary }] = await Array.fromAsync(lab.client.findRuns({ trial_set_id: id, text: "presse" }));
  await textOf(table("Runs")).toContain(summary);
  await expectWholeOnPhone("Runs");

  await link("Trial sets").click();
  await link("flaky").waitFor();
  await playRetail("0.1", [says("Hello.")]);
  await page.getByLabel("Compare flaky, slip_rate=0.1").check();
  await page.getByLabel("Compare flaky, slip_rate=0.9").check();
  await expectWholeOnPhone("Trial sets");
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  expect((await link("Compare these two").boundingBox()).y).toBeGreaterThanOrEqual(0);
  await audit();
  await link("Compare these two").click();
  await textOf(region("Verdict")).toContain('Before is "flaky, slip_rate=0.9", and after is "flaky, slip_rate=0.1"');
  await expectWholeOnPhone("Settings that differ");
  await page.goBack();
  await expect.poll(() => page.getByRole("checkbox", { checked: true }).count()).toBe(2);

  await link("flaky, slip_rate=0.9").click();
  await button("Rename").click();
  await page.getByLabel("Name", { exact: true }).fill(MARKUP);
  await button("Save name").click();
  await textOf(page.getByRole("heading", { level: 1 })).toBe(MARKUP);
});

it("names a cap that a set's run hit", { tags: ["long"] }, async () => {
  const id = await playSet({ label: "capped" }, []);
  const { run } = await lab.client.startRun({ trial_set_id: id, task_id: "0", trial: 0 });
  await lab.client.abort(run.id, { reason: "output_limit" });
  await visit(`/trial-sets/${id}`);
  await textOf(region("Caps that were hit")).toMatch(/1 run ended unscored.*max_output_tokens/);
  await audit();
});

it("shows each page loading, and then failing with a way to try again", { tags: ["long"] }, async () => {
  expectRefusals(500);
  const error = {
    schema_version: "tavernbench-failure/v1",
    code: "internal_error",
    category: "infrastructure",
    message: MARKUP,
    retryable: false,
    details: {},
  };
  let gate;
  await visit("/");
  await page.route(/\/api\/v1\/(?!setup|session)/, (route) =>
    gate.promise.then(() => route.fulfill({ status: 500, json: { error } })),
  );
  const pages = [
    "runs",
    "runs/a",
    "runs/a/diff/b",
    "trial-sets",
    "trial-sets/a",
    "trial-sets/a/compare/b",
    "study",
    "account/keys",
    "account/datasets",
    "account/status",
    "account/members",
  ];
  for (const path of pages) {
    gate = Promise.withResolvers();
    await Promise.all([page.waitForRequest(/\/api\/v1\/(?!setup|session)/), visit(`/${path}`)]);
    await page.getByText("Loading…").first().waitFor();
    gate.resolve();
    await textOf(page.getByRole("alert").first()).toBe(MARKUP);
  }
  await audit();
  await page.unrouteAll();
  await button("Try again").last().click();
  await textOf(table("Accounts")).toContain("owner");
});

it("shows the conditions of a variation side by side, from any of its sets", { tags: ["long"] }, async () => {
  const flags = "run --scenario retail --task-ids 0,1 --trials 4 --vary agent=oracle,idle --json".split(" ");
  const { sets } = JSON.parse((await box.run(flags, { env: lab.env })).stdout);
  await visit(`/trial-sets/${sets[1].trial_set.id}`);
  await link("All 2 conditions").click();
  await textOf(table("Conditions")).toMatch(
    /agent=oracle\s+100\.0%.*agent=idle\s+0\.0%.*worse\s+8 × premature_transfer/s,
  );
  await auditOnPhone();
  await expectWholeOnPhone("Conditions");
  await link("premature_transfer").click();
  await urlOf().toMatch(/^\/runs\/run_/);
});
