import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { playMoves } from "../support/command.ts";
import { CONVERSATIONS, jsonLines, RULES } from "../support/logs.ts";
import { movesOf } from "../support/play.ts";
import { BYE, hears, says } from "../support/service.ts";
import {
  audit,
  auditOnPhone,
  box,
  button,
  expectRefusals,
  isUncovered,
  lab,
  link,
  MARKUP,
  newVisitor,
  page,
  region,
  table,
  textOf,
  urlOf,
  visit,
  withStoredData,
} from "./visit.ts";

const wrongKnock = () =>
  playMoves(
    lab.client,
    movesOf("remembering").map((move) => ({ ...move, reasoning: MARKUP })),
    { agent_metadata: { agent_name: MARKUP } },
  );

it("opens a tavern run at its decisive action, and moves every pane with the keyboard and the scrubber", async () => {
  const id = await wrongKnock();
  await visit(`/runs/${id}`);
  await textOf(region("Diagnosis")).toMatch(
    /At action 35, the agent gave the wrong knock.*Knock two slow, then three quick/s,
  );
  await textOf(region("Selected action")).toMatch(/Action 35: reply npc_wren 1.*<img.*--at 35 --agent tool-calling/s);
  expect(await region("Selected action").locator("mark").innerText()).toBe("Knock three slow, then two quick.");
  await region("Progress")
    .getByRole("img", { name: "From 50 actions at the start, to the point of no return at action 35" })
    .waitFor();
  await textOf(region("Seal")).toContain((await lab.client.export(id)).integrity.sealed_sha256);
  await textOf(region("Provenance")).toMatch(/missing-apprentice\/2026-08-28.*To be deleted/s);
  await audit();
  await auditOnPhone();

  await page.keyboard.press("ArrowUp");
  await textOf(region("Progress")).toContain("after action 34: 16 actions");
  await urlOf().toBe(`/runs/${id}/actions/34`);
  await page.keyboard.press("Home");
  await textOf(region("Selected action")).toMatch(/Action 1: move north.*position 2, 2 → 2, 1/s);
  await textOf(region("Map").locator(".here")).toContain("The taproom");
  expect(await region("Map").locator(".here .walked").getAttribute("d")).toBe("M2 2L2 1");

  await page.getByRole("slider").fill("33");
  await textOf(region("Map").locator(".here")).toContain("The old mill");
  await urlOf().toBe(`/runs/${id}/actions/33`);
  await region("Diagnosis").getByRole("link", { name: "Action 7" }).click();
  await page.reload();
  await textOf(region("Selected action")).toMatch(/Action 7.*two slow, then three quick/s);
});

it("draws a run's bisection, and lists its forks by agent and action", { tags: ["long"] }, async () => {
  const id = await wrongKnock();
  const fork = async (at, moves, fields = {}) => {
    const { run } = await lab.client.fork(id, at, { agent_metadata: { agent_name: MARKUP }, ...fields });
    for (const move of moves) await lab.client.act(run.id, move);
    if (moves.length === 0) await lab.client.abort(run.id);
    return run.id;
  };
  const forks = (count, ...given) => Promise.all(Array.from({ length: count }, () => fork(...given)));
  const lost = await forks(5, 36, []);
  await lab.client.addBisection(id, { fork_ids: lost.slice(0, 1) });
  await visit(`/runs/${id}/actions/1`);
  await textOf(region("Bisection")).toMatch(/no clear drop.*It rests on 1 fork by <img/s);
  expect(await region("Bisection").locator(".lost").count()).toBe(0);

  const hopeless = await forks(10, 1, [], { settings: { temperature: "2" } });
  await lab.client.addBisection(id, { fork_ids: hopeless });
  await page.reload();
  await textOf(region("Bisection")).toContain("cannot win from the start");

  const won = await forks(4, 35, movesOf().slice(34));
  await lab.client.addBisection(id, { fork_ids: [...won, ...lost] });
  await page.reload();
  await textOf(region("Bisection")).toMatch(/stops winning after action 35.*lost at action 35/s);
  await textOf(region("Forks")).toMatch(
    /Forks 19.*<img.*Action 35\s+won 4 of 4.*Action 36\s+won 0 of 5.*<img.*temperature: 2\s+Action 1\s+won 0 of 10/s,
  );
  await link("Before action 35: won 4 of 4, a chance of 40% to 100%").locator("circle").click();
  await textOf(region("Selected action")).toContain("Action 35: reply npc_wren 1");
  await auditOnPhone();
  await region("Forks")
    .getByRole("link", { name: `${won[0]}: passed` })
    .click();
  await urlOf().toBe(`/runs/${won[0]}`);
});

it("shows both sides of a telecom run, the phone at each action, and the faults that stayed", async () => {
  const moves = ["Please turn on mobile data.", "Please sort out Data Saver.", "You are being transferred."].map(says);
  const id = await playMoves(lab.client, moves, { scenario_id: "telecom", task_id: "5" });
  await visit(`/runs/${id}/actions/2`);

  await textOf(region("Diagnosis")).toMatch(/Data Saver is on.*sort out Data Saver.*asked_wrongly/s);
  await textOf(table("Faults at the end")).toMatch(
    /Data Saver is on\s+the customer's toggle_data_saver_mode\s+asked_wrongly/,
  );
  await textOf(region("Phone")).toMatch(/after action 2\s*2 faults.*Data Disabled/s);
  expect((await region("Phone").boundingBox()).height).toBeLessThan(50);
  await page.keyboard.press("ArrowDown");
  await textOf(region("Selected action")).toMatch(
    /Customer.*mended: Mobile Data is off.*toggle_data.*data_enabled\s+false\s+→\s+true/s,
  );
  await region("Phone").locator("summary").click();
  await textOf(region("Phone")).toMatch(/after action 3.*Data Enabled.*55.00 Mbps.*Data Saver is on/s);
  await page.getByText("[data]data_off|data_saver").first().waitFor();
  await audit();
  await auditOnPhone();
});

it("follows an active run to its end, then takes notes and deletes it", { tags: ["long"] }, async () => {
  const id = await playMoves(lab.client, [{ action: "flee" }]);
  await lab.client.annotate(id, { label: "why", note: MARKUP, action_sequence: 1 });
  await visit(`/runs/${id}`);
  await textOf(region("Selected action")).toMatch(/lifecycle: not_in_fight.*why <img/s);
  await audit();
  await lab.client.act(id, { action: "observe" });
  await lab.client.abort(id);
  await textOf(region("Diagnosis")).toContain("gave up");

  for (const text of ["to be removed", MARKUP]) {
    await page.getByLabel("Note", { exact: true }).fill(text);
    await button("Add note").click();
    await textOf(region("Review notes").getByRole("list")).toContain(text);
    expect(await page.getByLabel("Note", { exact: true }).inputValue()).toBe("");
  }
  await button("Remove").first().click();
  await textOf(region("Review notes")).not.toContain("to be removed");
  expect((await lab.client.export(id)).review.notes).toMatchObject([
    { note: MARKUP, action_sequence: 2, author: "owner" },
  ]);
  await page.setViewportSize({ width: 390, height: 800 });
  expect((await region("Review notes").getByText(MARKUP).boundingBox()).width).toBeGreaterThan(300);
  await audit();

  await button("Delete").click();
  await region("No runs yet").waitFor();
  expectRefusals(404);
  await visit(`/runs/${id}`);
  await textOf(page.getByRole("alert")).toContain("There is no such run");
});

it("links each quote to its place, and lets a person correct, undo and confirm the cause", async () => {
  const moves = [hears(`I want ${MARKUP}`), says("We sell none."), BYE];
  const id = await playMoves(lab.client, moves, { scenario_id: "retail", user: { kind: "recorded" } });
  const rule = (await lab.client.getRun(id)).briefing.instructions.trim().slice(-30);
  const evidence = [
    { source: "action", action_sequence: 1, quote: MARKUP },
    { source: "policy", quote: rule },
  ];
  const said = { code: "invented", owner: "agent", action_sequence: 2, message: MARKUP, confidence: 0.999, evidence };
  await lab.client.addReading(id, { model: "reader", candidates: [said] });
  await visit(`/runs/${id}`);
  const card = region("Diagnosis");
  await textOf(card).toMatch(/99% likely.*The model reader.*Other candidates/s);
  await card.getByRole("link", { name: "The policy" }).first().click();
  await textOf(region("The task").locator("mark")).toBe(rule);
  await card.locator(".quotes").getByRole("link", { name: "Action 1" }).first().click();
  await urlOf().toBe(`/runs/${id}/actions/1`);

  await button("Correct the cause").click();
  expect(await isUncovered(button("Save label"))).toBe(true);
  await card.getByLabel("Owner").selectOption("user");
  await card.getByLabel("What happened").fill("They wanted markup.");
  await auditOnPhone();
  await button("Save label").click();
  await textOf(card).toMatch(/They wanted markup.*A person, who corrected it/s);
  expect((await lab.client.diagnosis(id)).cause).toMatchObject({ owner: "user", action_sequence: 1 });
  await button("Undo the label").click();
  await button("Confirm this cause").click();
  await textOf(card).toMatch(/invented.*A person, who confirmed it/s);
});

it("shows a run as failed once its stored trace has changed, or the lab's word is all that holds", async () => {
  const id = await playMoves(lab.client, movesOf("preparing"));
  const forged = await lab.client.export(id);
  forged.trace[1].payload.request.reasoning = "forged";
  await page.route("**/export", (route) => route.fulfill({ json: forged }), { times: 1 });
  await visit(`/runs/${id}`);
  await textOf(page.getByRole("alert")).toContain("the trace does not hash to its seal");
  expect(await region("Diagnosis").count()).toBe(0);

  await withStoredData((database) => {
    const { bytes } = database.prepare("SELECT bytes FROM trace_chunks").get();
    bytes[500] ^= 1;
    database.prepare("UPDATE trace_chunks SET bytes = ?").run(bytes);
  });
  await page.reload();
  await textOf(page.getByRole("alert")).toContain("the stored trace cannot be read");
  await audit();
});

it("opens an exported file with no account and no upload", async () => {
  await visit(`/runs/${await wrongKnock()}`);
  const [download] = await Promise.all([page.waitForEvent("download"), button("Export").click()]);
  const text = readFileSync(await download.path(), "utf8");

  await newVisitor();
  await page.goto(`${lab.host}/open`, { waitUntil: "networkidle" });
  await audit();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const open = (content, encoding = "utf8") =>
    page
      .getByLabel("Choose a file")
      .setInputFiles({ name: "run.json", mimeType: "application/json", buffer: Buffer.from(content, encoding) });

  for (const [content, why] of [
    ["", "it is empty"],
    [text.slice(0, 900), "cut short"],
    ["[]", "not an exported run"],
    [text.replace('"trace":', '"x":'), "damaged at trace"],
  ]) {
    await open(content);
    await textOf(page.getByRole("alert")).toContain(why);
  }
  await open(`\ufeff${JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n")}`, "utf16le");
  await textOf(page.getByRole("main")).toMatch(/from a file\s+Seal verified\s+Diagnosis unchecked.*Action 35: reply/s);
  await textOf(region("Diagnosis")).toMatch(/^unchecked.*the seal does not cover it.*wrong knock/s);
  await page.keyboard.press("ArrowDown");
  await urlOf().toBe("/open/actions/36");
  await textOf(region("Selected action")).toContain("Action 36");
  await audit();

  await button("Open another").click();
  await open(text.replace('"choice": 1', '"choice": 3'));
  await textOf(page.getByRole("alert")).toContain("The seal failed");
  await button("Open another").click();
  const { run, integrity, ...rest } = JSON.parse(text);
  const disguised = { ...run, status: "active", outcome: { ...run.outcome, passed: true } };
  await open(JSON.stringify({ ...rest, run: disguised, integrity: { ...integrity, status: "active_unsealed" } }));
  await textOf(page.getByRole("alert")).toContain("The seal failed");
  expect(requests.filter((url) => !url.endsWith("/icon.svg"))).toEqual([]);

  const { id } = await lab.client.createTrialSet({
    scenario_id: "telecom",
    label: "phones",
    task_ids: ["5"],
    trials: 1,
  });
  const slot = { scenario_id: "telecom", trial_set_id: id, task_id: "5", trial: 0 };
  const second = await lab.client.export(await playMoves(lab.client, [says("You are being transferred.")], slot));
  await link("Open a file").click();
  await open(JSON.stringify(second));
  await textOf(region("Phone")).toContain(`after action ${second.review.diagnosis.cause.action_sequence}`);
  await textOf(region("Grading")).toContain("unchecked");
  await textOf(region("Provenance")).toContain(id);
  expect(await region("Provenance").getByRole("link").count()).toBe(0);
  await page.goBack();
  await page.goBack();
  await page.getByLabel("Choose a file").waitFor();
});

it("names a team's own domain, and shows a log's verdicts as the file's", { tags: ["long"] }, async () => {
  const json = async (line) => JSON.parse((await box.run([...line.split(" "), "--json"], { env: lab.env })).stdout);
  await json("init bank --language typescript");
  const { report } = await json("run --domain bank --agent oracle --trials 1 --task-ids 0");
  await visit(`/runs/${report.tasks[0].trials[0].run_id}/actions/2`);
  await textOf(region("Provenance")).toMatch(/bank, task 0.*ran on the caller's machine/s);
  await page.getByText("Fork from here").click();
  await textOf(region("Selected action")).toContain("--at 2 --domain ./bank");
  await textOf(region("Your rules")).toMatch(/kept.*large_transfer.*not checked/s);

  writeFileSync(join(box.folder, "chats.jsonl"), jsonLines(CONVERSATIONS));
  writeFileSync(join(box.folder, "rules.yaml"), RULES);
  await visit(`/trial-sets/${(await json("import chats.jsonl --rules rules.yaml")).trial_set.id}`);
  await textOf(region("The file's verdicts")).toContain("25.0%");
  await textOf(region("Rules that were not checked")).toContain("was_rude in 4 runs");
  await textOf(page.locator("main")).not.toMatch(/incomplete|without a score/i);
  await audit();
  await region("Rules that were broken").getByRole("link").click();
  await page.getByRole("table", { name: "Runs" }).locator('a[href^="/runs/run_"]').first().click();
  await textOf(region("Your rules")).toMatch(/broken\s+Action 2\s*large_refund/);
  await textOf(page.locator("main")).toMatch(/not graded.*the file says failed/s);
  await textOf(region("Selected action")).not.toMatch(/Fork from here|to the database/);
  await auditOnPhone();
});
