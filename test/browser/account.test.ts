import { expect, it } from "vitest";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { Client } from "../../sdk/index.ts";
import { playMoves } from "../support/command.ts";
import {
  audit,
  auditOnPhone,
  button,
  declineNextQuestion,
  expectRefusals,
  isInView,
  lab,
  link,
  MARKUP,
  newVisitor,
  page,
  region,
  submit,
  table,
  textOf,
  urlOf,
  visit,
} from "./visit.ts";

const [PASSWORD, NEXT] = ["a long enough password", "another long password"];

it("tells a visitor what the lab is and is not, under a strict policy", async () => {
  const response = await page.goto(lab.host);
  await link("Sign in").waitFor();
  await textOf(page.getByRole("main")).toMatch(
    /See why your agent failed.*\/mcp.*not a validated benchmark.*45 days.*at least 4 of 6.*stop platform investment/s,
  );
  const policy = response.headers()["content-security-policy"];
  expect(policy).toMatch(/^default-src 'none'/);
  expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
  await audit();
  await auditOnPhone();
  await link("Go to your runs").click();
  await page.getByLabel("Password").waitFor();
  await audit();
});

it("shows a key once and revokes it, and deletes a data set once nothing needs it", async () => {
  await visit("/runs");
  await link("Create an API key").click();
  await submit("Create key", { Label: MARKUP });
  const [apiKey] = /tb_\w+/.exec(await region("New key").innerText());
  await audit();
  const client = new Client({ host: lab.host, apiKey });
  const { id } = await client.addDataset(findDomain("retail").sample());
  const set = await client.createTrialSet({ label: "l", scenario_id: "retail", dataset: id, trials: 1 });

  expectRefusals(409);
  await link("Data sets").click();
  await button("Delete").click();
  await textOf(page.getByRole("alert")).toContain("1 trial set need this data set");
  expect(await link("Trial set “l”").getAttribute("href")).toBe(`/trial-sets/${set.id}`);
  await auditOnPhone();
  await client.deleteTrialSet(set.id);
  await button("Delete").click();
  await textOf(page.getByRole("main")).toContain("You have added no data set");

  await link("API keys").click();
  await page.getByRole("row", { name: "bold" }).getByRole("button", { name: "Revoke" }).click();
  await textOf(table("Keys")).toContain("Revoked");
  expect(await page.content()).not.toContain(apiKey);
  await expect(client.listRuns()).rejects.toMatchObject({ status: 401 });
});

it("invites a member, resets and changes that password, and signs out everywhere", async () => {
  const newLink = async (path) => {
    await textOf(region("New link")).toContain(path);
    return region("New link").locator("pre").innerText();
  };
  await visit("/account/members");
  await submit("Invite", { Label: MARKUP });
  const [operator, invitation] = [page, await newLink("/join#")];
  await audit();

  await newVisitor();
  await page.goto(invitation);
  await audit();
  await submit("Create account", { Username: "sample member", "New password": PASSWORD });
  await urlOf().toBe("/runs");
  await link("Account").click();
  await link("Password and sessions").click();
  expect(await link("Members").count()).toBe(0);
  await submit("Save password", { "Current password": PASSWORD, "New password": NEXT });
  await textOf(region("Password")).toContain("has been saved");
  await audit();
  await button("Sign out everywhere").click();
  expectRefusals(401, 403);
  await submit("Sign in", { Username: "Sample Member", Password: PASSWORD });
  await textOf(page.getByRole("alert")).toContain("The username or the password is wrong");

  await operator.reload();
  await operator.getByRole("row", { name: "sample member" }).getByRole("button", { name: "reset link" }).click();
  await page.goto(await operator.getByText("/reset#").innerText());
  await submit("Set password", { "New password": PASSWORD });
  await region("No runs yet").waitFor();
  await page.goto(invitation);
  await submit("Create account", { Username: "again", "New password": PASSWORD });
  await textOf(page.getByRole("alert")).toContain("This link has been used");
});

it("comes back to the same action, and the same draft, after a session has run out", async () => {
  const id = await playMoves(lab.client, [{ action: "flee" }, { action: "observe" }]);
  await lab.client.abort(id);
  await visit("/account/security");
  await submit("Save password", { "New password": PASSWORD });
  await page.getByLabel("Current password").waitFor();
  await visit(`/runs/${id}/actions/1`);
  await page.getByLabel("Note", { exact: true }).fill("A long thought.");
  await page.context().clearCookies();
  expectRefusals(401);
  await button("Add note").click();
  await submit("Sign in", { Username: "owner", Password: PASSWORD });
  await textOf(region("Selected action")).toContain("lifecycle: not_in_fight");
  await button("Add note").click();
  await textOf(region("Review notes").getByRole("list")).toContain("A long thought.");

  await button("Sign out").click();
  await link("Sign in").waitFor();
  await page.reload();
  await textOf(page.getByRole("heading")).toBe("Sign in");
});

it("runs the study from its first code to a verdict, and exports it", async () => {
  await visit("/study");
  await textOf(page.getByRole("main")).toMatch(/Collecting.*begin with the first consent.*No participant/s);
  expectRefusals(400);
  await submit("Add participant", { "Participant code": "someone@example.test" });
  await textOf(page.getByRole("alert")).toContain("Record no name");

  const codes = ["P1", "P2", "P3", "P4", "P5", "P6"];
  for (const code of codes) {
    for (const episode_kind of code === "P6" ? ["initial"] : ["initial", "initial", "rerun"]) {
      await lab.client.abort(await playMoves(lab.client, [], { participant_code: code, episode_kind }));
    }
    await submit("Add participant", { "Participant code": code });
    for (const step of ["qualified", "consented", "completed"]) await page.getByLabel(`${code} ${step}`).click();
  }
  await textOf(region("Verdict")).toMatch(/Day 1 of 30.*5 of the 6/s);
  await textOf(page.getByRole("row", { name: "P6" })).toMatch(/\t1 initial run, 1 rerun\t/);
  await audit();

  expectRefusals("net::ERR_FAILED");
  await page.route("**/participants/*", (route) =>
    route.request().postData().includes("paid") ? route.abort() : route.continue(),
  );
  await page.getByLabel("P5: Paid").selectOption("yes");
  await page.getByLabel("P6 completed").click();
  await textOf(page.getByRole("row", { name: "P6" })).toContain("completion");
  await textOf(page.getByRole("row", { name: "P5" }).getByRole("alert")).toContain("P5, paid: Could not reach");
  await page.unrouteAll();

  // The page does not know of these runs when the last tick is made.
  for (const episode_kind of ["initial", "rerun"])
    await lab.client.abort(await playMoves(lab.client, [], { participant_code: "P6", episode_kind }));
  const asked = declineNextQuestion();
  await page.getByLabel("P6 completed").click();
  expect(await asked).toContain("fixes the cohort for good");
  await expect.poll(() => page.getByLabel("P6 completed").isChecked()).toBe(false);
  await textOf(page.getByRole("main")).toMatch(/5 of the 6.*--episode-kind rerun/s);
  await page.getByLabel("P6 completed").click();
  await textOf(region("Verdict")).toContain("0 yes, 0 no, 6 unknown");
  for (const code of codes) await page.getByLabel(`${code}: Paid`).selectOption("no");
  await textOf(region("Verdict")).toMatch(
    /^Stop platform investment and keep the research artifact.*undecided.*missed/s,
  );
  await auditOnPhone();
  await page.setViewportSize({ width: 390, height: 700 });
  expect(await isInView(page.getByText("missed", { exact: true }), { sideways: true })).toBe(true);
  const [download] = await Promise.all([page.waitForEvent("download"), button("Export").click()]);
  expect(await new Response(await download.createReadStream()).json()).toMatchObject({ verdict: "stop", eligible: 6 });
});
