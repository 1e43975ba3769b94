import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Client, ConfigurationError } from "../../sdk/index.ts";
import { playMoves, ROOT } from "../support/command.ts";
import {
  audit,
  auditOnPhone,
  box,
  button,
  expectRefusals,
  isInView,
  lab,
  link,
  page,
  region,
  submit,
  table,
  textOf,
  visit,
} from "./visit.ts";

const [PASSWORD, NEXT] = ["a long enough password", "another long password"];

/** The lab applies the next write to this path, and its reply never arrives. */
async function loseReply(path) {
  const lose = async (route) => {
    // This request has no cookie jar, so the browser does not get the reply's cookie either.
    const request = route.request();
    await fetch(request.url(), {
      method: request.method(),
      headers: await request.allHeaders(),
      body: request.postData(),
    });
    await route.abort();
  };
  await page.route(lab.host + path, lose, { times: 1 });
}

it("gives the command and both SDKs the owner's view, once approved in the browser", async () => {
  await visit("/account/keys");
  await page.getByLabel("Label").fill("ci");
  await button("Create key").dblclick();
  const [apiKey] = /tb_\w+/.exec(await region("New key").innerText());
  const ci = new Client({ host: lab.host, apiKey });
  const id = await playMoves(ci, [{ action: "observe" }]);
  await ci.abort(id);
  await page.getByRole("row", { name: /^ci/ }).getByRole("button", { name: "Revoke" }).click();
  await expect(lab.client.getRun(id)).rejects.toMatchObject({ code: "run_not_found" });
  expect((await box.run(["login"])).stdout).toContain("The local lab needs no login");
  expect((await box.run(["diagnose", id])).code).toBe(0);

  const env = { TAVERNBENCH_HOST: lab.host, TAVERNBENCH_HOME: join(box.folder, "laptop") };
  const { child, exited } = box.start(["login", "--json"], { env });
  const { url, code } = JSON.parse((await once(child.stderr, "data"))[0]);
  await page.goto(url);
  await submit("Continue", { Code: code });
  await textOf(page.getByRole("main")).toMatch(/tavernbench on .*the same address as this browser.*owner/s);
  await auditOnPhone();
  await button("Approve").click();
  expect(JSON.parse((await exited).stdout)).toEqual({ host: lab.host, username: "owner" });
  const logins = join(env.TAVERNBENCH_HOME, "logins");
  expect(readdirSync(logins).map((name) => statSync(join(logins, name)).mode & 0o777)).toEqual([0o600]);

  expect((await box.run(["fork", id, "--at", "1", "--agent", "flaky"], { env })).code).toBe(0);
  expect((await box.run(["doctor"], { env })).stdout).toContain("You are logged in as owner");
  const client = Client.fromEnv(env);
  expect((await client.getRun(id)).run.id).toBe(id);
  const python = "from tavernbench import Client; print(Client.from_env().get_login()['username'])";
  const options = { cwd: join(ROOT, "clients/python"), env: { PATH: process.env.PATH, ...env } };
  expect(String(execFileSync("python3", ["-B", "-c", python], options))).toBe("owner\n");
  await expect(Client.fromEnv({ ...env, ...lab.env }).getRun(id)).rejects.toMatchObject({ code: "run_not_found" });
  expect(() => Client.fromEnv({ ...env, TAVERNBENCH_HOST: "https://other.test" })).toThrow(ConfigurationError);

  await link("API keys").click();
  await textOf(table("Keys")).toMatch(/tavernbench on .* login/);
  expect((await box.run(["logout"], { env })).stdout).toContain("Logged out");
  expect(readdirSync(logins)).toEqual([]);
  await expect(client.listRuns()).rejects.toMatchObject({ status: 401 });
});

it("saves once, keeps what is typed meanwhile, and follows the session of other windows", async () => {
  const id = await playMoves(lab.client, [{ action: "observe" }]);
  await lab.client.abort(id);
  await visit(`/runs/${id}`);
  const note = page.getByLabel("Note", { exact: true });
  const signInAgain = async () => page.request.get(JSON.parse((await box.run(["open", "--json"])).stdout).url);
  expectRefusals(400, 403, 404, "net::ERR_FAILED");

  const typed = Promise.withResolvers();
  await page.route("**/notes", (route) => typed.promise.then(() => route.continue()));
  await note.fill("First.");
  await signInAgain();
  await note.evaluate(({ form }) => [form.requestSubmit(), form.requestSubmit()]);
  await expect.poll(() => button("Add note").isDisabled()).toBe(true);
  await note.fill("Second.");
  typed.resolve();
  await textOf(region("Review notes").getByRole("list")).toContain("First.");
  expect(await note.inputValue()).toBe("Second.");
  await button("Add note").dblclick();
  await expect.poll(() => note.inputValue()).toBe("");
  expect((await lab.client.export(id)).review.notes.map(({ note }) => note)).toEqual(["First.", "Second."]);
  await signInAgain();
  await button("Sign out").click();
  await link("Sign in").waitFor();

  await signInAgain();
  await visit("/account/members");
  await page.setViewportSize({ width: 390, height: 400 });
  await submit("Invite", { Label: "guest" });
  const invitation = await region("New link").locator("pre").innerText();
  await button("Make a reset link").click();
  await textOf(region("New link")).toContain("/reset#");
  expect(await isInView(region("New link"))).toBe(true);

  const first = await page.context().newPage();
  await first.goto(`${lab.host}/runs/${id}`);
  await first.getByText("First.").last().waitFor();
  await page.goto(invitation);
  await loseReply("/api/v1/accounts");
  await submit("Create account", { Username: "guest", "New password": PASSWORD });
  await page.waitForURL("**/runs");
  await textOf(first.locator("body")).toMatch(/guest.*There is no such run/s);
  expect(await first.content()).not.toContain("First.");
  await first.close();

  await visit("/account/security");
  await loseReply("/api/v1/account");
  await submit("Save password", { "Current password": PASSWORD, "New password": NEXT });
  await textOf(region("Password")).toContain("Your password has been saved");

  // This tab is not told that the owner is back, so its write must not be made in the owner's name.
  await link("API keys").click();
  await page.getByText("You have no keys yet").waitFor();
  await signInAgain();
  await submit("Create key", { Label: "meant for the guest" });
  await textOf(table("Keys")).toContain("Local lab");
  expect(await page.content()).not.toContain("meant for the guest");

  await link("Members").click();
  await button("Disable").click();
  await textOf(table("Accounts")).toContain("guest disabled");
  await audit();
  await loseReply("/api/v1/links/*");
  await button("Cancel").click();
  await textOf(page.getByRole("alert")).toContain("This may have been saved");
  await button("Enable").click();
  await button("Disable").waitFor();
});
