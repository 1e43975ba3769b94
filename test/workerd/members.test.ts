import { env } from "cloudflare:workers";
import { beforeEach, expect, it } from "vitest";
import { caller, count, dumpDatabase, newAgent, newLogin, newOwner, ok, passMinutes, RUNS } from "./lab.ts";

const [PASSWORD, NEXT] = ["a long enough password", `tb_${"2".repeat(32)}`];
const anyone = caller();
let operator;
beforeEach(async () => {
  operator = await newOwner("operator");
});

const invite = async () => ok(await operator.post("/api/v1/invitations", { label: "test" }));
const join = (secret, username = "member") => anyone.post("/api/v1/accounts", { secret, username, password: PASSWORD });
const signIn = (password) => anyone.post("/api/v1/session", { username: "member", password });
const browserOf = (reply) =>
  caller({ Cookie: reply.headers.get("Set-Cookie").split(";")[0], "X-CSRF-Token": ok(reply).csrf_token });
const statuses = (...browsers) => Promise.all(browsers.map(async (one) => (await one.get("/api/v1/session")).status));

it("lets one account in by an invitation, however many race for it", async () => {
  const { secret } = await invite();
  expect(await dumpDatabase()).not.toContain(secret);
  const replies = await Promise.all(["a", "b", "c"].map((name) => join(secret, name)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 403, 403]);
  expect(ok(await operator.get("/api/v1/accounts")).accounts.map(({ role }) => role)).toEqual(["member", "operator"]);
  expect(ok(await operator.get("/api/v1/links")).links).toEqual([]);
});

it("leaves an invitation unused when the username is taken", async () => {
  ok(await join((await invite()).secret));
  const { secret } = await invite();
  expect((await join(secret, " MEMBER")).body.error.message).toContain("taken");
  ok(await join(secret, "another"));
});

it("refuses a link that was cancelled, has expired or is of the other kind", async () => {
  const [cancelled, old] = [await invite(), await invite()];
  ok(await operator.delete(`/api/v1/links/${cancelled.link.id}`));
  const { account } = ok(await operator.get("/api/v1/session"));
  const reset = ok(await operator.post(`/api/v1/accounts/${account.id}/reset-links`));
  const asReset = await anyone.post("/api/v1/password-resets", { secret: old.secret, password: NEXT });
  const early = [await join(cancelled.secret), await join(reset.secret), asReset];
  passMinutes(7 * 24 * 60);
  expect([...early, await join(old.secret)].map(({ status }) => status)).toEqual([403, 403, 403, 403]);
  expect(await count("accounts")).toBe(1);
});

it("resets a password once, which ends the account's sessions and other links but not its keys", async () => {
  const joined = await join((await invite()).secret);
  const agent = await newAgent(browserOf(joined));
  const link = async () => ok(await operator.post(`/api/v1/accounts/${joined.body.account.id}/reset-links`)).secret;
  const reset = (secret) => anyone.post("/api/v1/password-resets", { secret, password: NEXT });
  const [first, second] = [await link(), await link()];
  expect(await statuses(browserOf(await reset(first)), browserOf(joined), operator)).toEqual([200, 401, 200]);
  const after = [
    await reset(first),
    await reset(second),
    await signIn(PASSWORD),
    await signIn(NEXT),
    await agent.get(RUNS),
  ];
  expect(after.map(({ status }) => status)).toEqual([403, 403, 401, 200, 200]);
});

it("changes a password given the current one, and signs out elsewhere or everywhere", async () => {
  const [here, there] = [browserOf(await join((await invite()).secret)), browserOf(await signIn(PASSWORD))];
  for (const current_password of [undefined, "wrong"]) {
    expect((await here.patch("/api/v1/account", { current_password, password: NEXT })).status).toBe(400);
  }
  ok(await here.patch("/api/v1/account", { current_password: PASSWORD, password: NEXT }));
  const again = browserOf(await signIn(NEXT));
  expect(await statuses(here, there, again)).toEqual([200, 401, 200]);
  ok(await here.delete("/api/v1/sessions"));
  expect(await statuses(here, again, operator)).toEqual([401, 401, 200]);
});

it("disables an account with every way in, and gives back only its password", async () => {
  const joined = await join((await invite()).secret);
  const [browser, path] = [browserOf(joined), `/api/v1/accounts/${joined.body.account.id}`];
  const [agent, login, bystander] = [
    await newAgent(browser),
    await newLogin(browser),
    await (await newAgent()).start(),
  ];
  const run = await agent.start();
  const token = caller({ Authorization: `Bearer ${ok(await agent.post(`${run.path}/token`)).token}` });
  const { secret } = ok(await operator.post(`${path}/reset-links`));
  const waysIn = async () => {
    const replies = await Promise.all([
      ...[browser, agent, login].map((who) => who.get(RUNS)),
      run.act(),
      token.post(`${run.path}/actions`),
      anyone.post("/api/v1/password-resets", { secret, password: NEXT }),
    ]);
    return replies.map(({ status }) => status);
  };

  expect(ok(await operator.patch(path, { disabled: true })).account.disabled_at).not.toBeNull();
  expect(await waysIn()).toEqual([401, 401, 401, 401, 401, 403]);
  expect(await signIn(PASSWORD)).toMatchObject({ status: 401, text: (await signIn("wrong")).text });
  expect((await operator.post(`${path}/reset-links`)).status).toBe(403);
  ok(await bystander.act());

  expect(ok(await operator.patch(path, { disabled: false })).account.disabled_at).toBeNull();
  expect(await waysIn()).toEqual([401, 401, 401, 401, 401, 403]);
  expect(ok(await browserOf(await signIn(PASSWORD)).get(run.path)).run.outcome.reason).toBe("key_revoked");
});

it("does not let the operator disable their own account", async () => {
  const { account } = ok(await operator.get("/api/v1/session"));
  expect((await operator.patch(`/api/v1/accounts/${account.id}`, { disabled: true })).code).toBe("forbidden");
  expect(await statuses(operator)).toEqual([200]);
});

it("lets a reset link unlock a name, whose tries while locked have not locked the address", async () => {
  const { account } = ok(await join((await invite()).secret));
  // One failure is counted as ten, which saves nine password hashes.
  await signIn("wrong");
  await env.DB.prepare("UPDATE sign_in_attempts SET count = count * 10").run();
  for (let guess = 0; guess < 21; guess++) expect((await signIn(PASSWORD)).status).toBe(429);
  const { secret } = ok(await operator.post(`/api/v1/accounts/${account.id}/reset-links`));
  ok(await anyone.post("/api/v1/password-resets", { secret, password: NEXT }));
  ok(await signIn(NEXT));
});
