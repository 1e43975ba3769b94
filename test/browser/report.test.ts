import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { playMoves, ROOT } from "../support/command.ts";
import { movesOf } from "../support/play.ts";
import {
  audit,
  auditOnPhone,
  box,
  button,
  lab,
  link,
  MARKUP,
  page,
  region,
  table,
  textOf,
  visitFile,
} from "./visit.ts";

const AWKWARD = `</script><!--<script>${MARKUP}$&<!-- data -->`;
const DATA = /(?<=<script type="application\/gzip" id="\w+">)[^<]+/g;
const unpack = (data) => String(gunzipSync(Buffer.from(data, "base64")));
const run = (args, options) => box.run(args.split(" "), { env: lab.env, ...options });

it("shows a set and its failed run from one file, with no lab, no request and no secret", async () => {
  const { id } = await lab.client.createTrialSet({ scenario_id: "missing_apprentice", trials: 2, label: AWKWARD });
  const play = (moves, trial) => playMoves(lab.client, moves, { trial_set_id: id, task_id: "0", trial });
  const slips = movesOf("remembering").map((move) => ({ ...move, reasoning: AWKWARD }));
  const [failed] = await Promise.all([play(slips, 0), play(movesOf(), 1)]);
  await lab.client.addNote(failed, { label: "note", note: AWKWARD });
  const { code, stdout } = await run(`report ${id} --format html`);
  expect(code).toBe(0);
  const parts = stdout.match(DATA).map(unpack);
  expect(parts).toHaveLength(2);
  for (const secret of [lab.api_key, lab.host, "/local/sign-in"]) expect(stdout + parts).not.toContain(secret);

  const file = join(box.folder, "report.html");
  writeFileSync(file, stdout);
  await visitFile(file);
  await textOf(page.getByRole("heading", { level: 1 })).toBe(AWKWARD);
  await textOf(region("What to fix")).toContain("wrong knock");
  await region("Reliability").getByRole("img").waitFor();
  await textOf(region("About this file")).toMatch(/pages of 1 run.*not a signature/s);
  expect(await region("Trials").getByRole("link").count()).toBe(1);
  expect(await page.getByText("Align", { exact: true }).isVisible()).toBe(false);
  await region("Trials").locator(".passed").click();
  expect(new URL(page.url()).hash).toBe("");
  await auditOnPhone();

  await page.setViewportSize({ width: 1280, height: 400 });
  await region("Trials").scrollIntoViewIfNeeded();
  const scrolled = await page.evaluate("scrollY");
  expect(scrolled).toBeGreaterThan(0);
  await region("Trials").getByRole("link").click();
  await textOf(region("Selected action")).toContain(AWKWARD);
  await textOf(region("Review notes")).toContain(AWKWARD);
  await page.getByText("Seal verified").waitFor();
  expect(await page.getByRole("button").allInnerTexts()).toEqual(["Export"]);
  await audit();
  await page.keyboard.press("ArrowUp");
  await expect.poll(() => new URL(page.url()).hash).toBe(`#/runs/${failed}/actions/34`);
  expect(await page.locator(".timeline a").first().getAttribute("href")).toBe(`#/runs/${failed}/actions/1`);
  const [download] = await Promise.all([page.waitForEvent("download"), button("Export").click()]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual(await lab.client.export(failed));
  await page.goBack();
  await region("Trials").waitFor();
  expect(await page.evaluate("scrollY")).toBe(scrolled);

  await region("Why it failed").getByRole("link", { name: "Forgets a detail that it was told earlier" }).click();
  await textOf(page.getByRole("heading", { level: 1 })).toBe("Forgets a detail that it was told earlier");
  await table("Runs").getByRole("link").click();
  await textOf(region("Selected action")).toContain("Action 35");
  await page.reload();
  await textOf(region("Selected action")).toContain("Action 35");

  // This page has no listeners, so the errors that it provokes do not fail the test.
  const probe = await page.context().newPage();
  await probe.context().setOffline(false);
  await probe.goto(page.url());
  const brokenRule = (host) =>
    new Promise((resolve) => {
      document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => resolve(effectiveDirective));
      fetch(host, { mode: "no-cors" }).then(() => resolve("none"), Boolean);
    });
  expect(await probe.evaluate(brokenRule, lab.host)).toBe("connect-src");

  const [, packedRun] = stdout.match(DATA);
  const edited = gzipSync(unpack(packedRun).replace("<!--<script>", "")).toString("base64");
  for (const [html, message] of [
    [stdout.replace(packedRun, edited), "The seal failed"],
    [stdout.slice(0, -200), "damaged or was cut short"],
  ]) {
    writeFileSync(file, html);
    await probe.reload();
    await textOf(probe.getByRole("alert")).toContain(message);
  }
});

it("shows varied sets with their gate, and a comparison, and says what it will not write", {
  tags: ["long"],
}, async () => {
  const varied = await run(
    "run --agent flaky --trials 1 --vary slip-rate=0,1 --min-pass 1=1 --format html --out v.html",
  );
  expect(varied).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("Gate: failed") });
  await visitFile(join(box.folder, "v.html"));
  await textOf(region("Gate")).toContain("The gate failed");
  await textOf(region("The sets")).toContain("scripted");
  await table("Conditions").getByRole("link", { name: "slip-rate=1" }).click();
  await region("Trials").getByRole("link").click();
  await link("Its trial set").click();
  await link("The sets side by side").click();
  await table("Conditions").waitFor();

  const { sets } = JSON.parse(unpack(readFileSync(join(box.folder, "v.html"), "utf8").match(DATA)[0]));
  const ids = sets.map(({ trial_set }) => trial_set.id).join(" ");
  await run(`compare ${ids} --format html --out c.html`);
  await visitFile(join(box.folder, "c.html"));
  await table("Tasks that changed").getByRole("link").click();
  await region("Diagnosis").waitFor();

  const node = [
    process.execPath,
    "--import",
    "data:text/javascript,process.stdout.isTTY=true",
    join(ROOT, "dist/cli.js"),
  ];
  for (const [refused, advice] of [
    [await run("run --agent flaky --format html", { node }), "Add --out report.html"],
    [await run(`report ${ids} --format html`), "use compare --format html"],
    [await run(`report ${ids} --out r.html`), "--out needs --format"],
  ])
    expect(refused).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(advice) });
});
