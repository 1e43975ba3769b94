import { beforeEach, describe, expect, it } from "vitest";
import { sha256Hex } from "../../core/protocol/digest.ts";
import {
  askForLogin,
  caller,
  captureLog,
  count,
  dumpDatabase,
  LOGINS,
  newAgent,
  newLogin,
  newOwner,
  OBSERVE,
  ok,
  passMinutes,
  RUNS,
  SETS,
  sweepNow,
} from "./lab.ts";

let owner;
beforeEach(async () => {
  owner = await newOwner();
});

const lookUp = (code, who = owner) => who.post(`${LOGINS}/lookups`, { code });
const decide = (code, approve, key?, who = owner) => who.post(`${LOGINS}/decisions`, { code, approve }, key);
const statusOf = async (who) => (await who.get(RUNS)).status;

describe("a request for a login", () => {
  it("shows the owner what is asking, and gives access only once approved", async () => {
    const log = captureLog();
    const login = await askForLogin({ "CF-Connecting-IP": "192.0.2.7" });
    expect(ok(await lookUp(` ${login.code.toLowerCase().replace("-", " ")}`))).toMatchObject({
      code: login.code,
      label: "laptop",
      address: "192.0.2.7",
      same_address: false,
    });
    expect(ok(await caller().post(LOGINS, login.body)).code).toBe(login.code);
    expect([await login.status(), await statusOf(login)]).toEqual(["pending", 401]);

    ok(await decide(login.code, true, "one click"));
    expect(ok(await decide(login.code, true, "one click"))).toEqual({ status: "approved" });
    expect([await login.status(), await statusOf(login)]).toEqual(["approved", 200]);
    expect(ok(await owner.get("/api/v1/keys")).keys).toMatchObject([{ label: "laptop", is_login: true }]);
    expect(await dumpDatabase()).not.toContain(login.secret.slice(3));
    for (const text of [login.secret, login.code]) expect(log()).not.toContain(text);
  });

  it("is decided once, however many race for it", async () => {
    const [{ code }, others] = [await askForLogin(), [await newOwner(), await newOwner()]];
    const replies = await Promise.all([owner, ...others].map((who) => decide(code, true, undefined, who)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 400, 400]);
    expect(await count("api_keys")).toBe(1);
  });

  it("gives nothing once denied or expired, and is swept", async () => {
    const [denied, late] = [await askForLogin(), await askForLogin()];
    ok(await decide(denied.code, false));
    expect((await decide(denied.code, true)).status).toBe(400);
    passMinutes(10);
    expect((await decide(late.code, true)).status).toBe(400);
    expect([await denied.status(), await late.status()]).toEqual(["denied", "expired"]);
    expect(await count("api_keys")).toBe(0);
    await sweepNow("retention");
    expect(await count("login_requests")).toBe(0);
  });

  it("is throttled, in asking and in guessing", async () => {
    const asked = await Promise.all(Array.from({ length: 10 }, () => askForLogin()));
    expect((await caller().post(LOGINS, { label: "l", key_sha256: "0".repeat(64) })).code).toBe("rate_limited");
    await askForLogin({ "CF-Connecting-IP": "192.0.2.8" });
    await Promise.all(asked.map((_, index) => (index % 2 ? lookUp("AAAA-AAAA") : decide("AAAA-AAAA", true))));
    expect((await decide(asked[0].code, true)).code).toBe("rate_limited");
    ok(await lookUp(asked[0].code, await newOwner()));
  });

  it("cannot turn an existing key into a login", async () => {
    const agent = await newAgent(owner);
    expect((await caller().post(LOGINS, { label: "l", key_sha256: sha256Hex(agent.secret) })).status).toBe(400);
    expect((await agent.delete("/api/v1/login")).code).toBe("forbidden");
  });
});

describe("a login", () => {
  it("reads, labels, compares and forks what a revoked key ran", async () => {
    const [ci, login] = [await newAgent(owner), await newLogin(owner)];
    const [set, other] = [await ci.newSet(), await ci.newSet()];
    const run = await ci.play([OBSERVE], set.slot(0));
    ok(await owner.delete(ci.keyPath));

    for (const path of [`${run.path}/export`, `${run.path}/diagnosis`, `${set.path}/compare/${other.id}`])
      ok(await login.get(path));
    expect(ok(await login.get(SETS)).trial_sets).toHaveLength(2);
    expect(ok(await login.get(`${SETS}?made_by=me`)).trial_sets).toEqual([]);
    ok(await login.post(`${run.path}/label`, { owner: "agent", action_sequence: 1 }));
    const fork = await login.play([OBSERVE], { fork_of: { run_id: run.id, action_sequence: 1 } });
    ok(await login.post(`${run.path}/bisection`, { fork_ids: [fork.id] }));
    expect(ok(await login.get(RUNS)).runs.map(({ id }) => id)).toEqual([fork.id, run.id]);
  });

  it("cannot play or delete another key's run or set, and shows its own to no key or token", async () => {
    const [ci, login] = [await newAgent(owner), await newLogin(owner)];
    const [active, ended, set] = [await ci.start(), await ci.play([OBSERVE]), await ci.newSet()];
    const refused = [
      ...(await Promise.all(
        ["actions", "abort", "token", "tool-calls"].map((name) => login.post(`${active.path}/${name}`)),
      )),
      await login.post(RUNS, set.slot(0)),
      await login.post(`${set.path}/runs`, { runs: [] }),
      await login.patch(set.path, { budget: {} }),
      await login.delete(ended.path),
      await login.delete(set.path),
    ];
    expect(refused.map(({ code }) => code)).toEqual(refused.map(() => "forbidden"));
    expect(ok(await login.get(active.path)).run).toMatchObject({ status: "active", action_count: 0 });

    const fork = await login.start({ fork_of: { run_id: ended.id, action_sequence: 1 } });
    const token = caller({ Authorization: `Bearer ${ok(await login.post(`${fork.path}/token`)).token}` });
    ok(await token.post(`${fork.path}/actions`, OBSERVE));
    expect([(await ci.get(fork.path)).status, (await token.get(ended.path)).status]).toEqual([404, 404]);
    expect(ok(await ci.get("/api/v1/status")).account.active_runs.used).toBe(2);
  });

  it("is told what needs a data set, which another key is not", async () => {
    const [ci, other, login] = [await newAgent(owner), await newAgent(owner), await newLogin(owner)];
    const fields = { scenario_id: "retail", dataset: (await ci.addDataset()).id };
    const [{ id, label }, run] = [await ci.newSet(fields), await ci.start(fields)];
    const usesFor = async (who) => (await who.delete(`/api/v1/datasets/${fields.dataset}`)).body.error.details;
    expect(await usesFor(login)).toEqual({ trial_sets: [{ id, label }], run_ids: [run.id] });
    expect(await usesFor(other)).toEqual({ trial_sets: [], run_ids: [] });
  });

  const PASSWORD = "a long enough password";
  it.each([
    ["logging out", (login) => login.delete("/api/v1/login")],
    ["revoking it", async (login) => owner.delete(`/api/v1/keys/${ok(await login.get("/api/v1/login")).key.id}`)],
    ["signing out everywhere", () => owner.delete("/api/v1/sessions")],
    ["a new password", () => owner.patch("/api/v1/account", { password: PASSWORD })],
    [
      "a reset link",
      async () => {
        const { account } = ok(await owner.get("/api/v1/session"));
        const { secret } = ok(await (await newOwner("operator")).post(`/api/v1/accounts/${account.id}/reset-links`));
        return caller().post("/api/v1/password-resets", { secret, password: PASSWORD });
      },
    ],
  ])("is ended by %s, with its active run and no other", async (_how, end) => {
    const [ci, login, strangers] = [await newAgent(owner), await newLogin(owner), await newLogin(await newOwner())];
    const [own, kept] = [await login.start(), await ci.start()];
    ok(await end(login));
    expect([await statusOf(login), (await own.act()).status]).toEqual([401, 401]);
    expect([await statusOf(strangers), (await kept.act()).status]).toEqual([200, 200]);
  });
});
