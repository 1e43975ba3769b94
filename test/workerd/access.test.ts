import { env } from "cloudflare:workers";
import { describe, expect, it, vi } from "vitest";
import { CREDENTIALS, ROUTES, takes } from "../../core/protocol/routes.ts";
import { createApp } from "../../worker/app.ts";
import {
  breakTables,
  caller,
  captureLog,
  count,
  dumpDatabase,
  ERASED,
  newAgent,
  newLogin,
  newOwner,
  objectStorage,
  ok,
  passMinutes,
  RUNS,
} from "./lab.ts";

/** Whom each route is for, written out apart from the code that enforces it. */
const ACCESS = {
  anyone:
    "health canonicalScenario listScenarios openApi getSetup setUp signIn join resetPassword register startLogin pollLogin",
  key: "startRun createToken addOpinion addReading addBisection addDatasetPart addDataset createTrialSet importRuns nextToolCall checkRules getLogin logOut",
  key_or_token: "act annotate abort mcp runMcp",
  key_token_or_session: "getRun",
  key_or_session:
    "listRuns listRunFilters deleteRun evidence export diagnosis replay diff addNote deleteNote label removeLabel listModels status listDatasets deleteDataset listTrialSets getTrialSet changeTrialSet deleteTrialSet compare getVariation",
  session:
    "getSession signOut signOutEverywhere changePassword createKey listKeys revokeKey getStudy addParticipant changeParticipant removeParticipant findLoginRequest decideLogin",
  operator: "listAccounts changeAccount invite createResetLink listLinks cancelLink",
};
const OTHER_ROUTES = { runMcp: { path: "/mcp/runs/{id}" } };
const TABLE = Object.entries(ACCESS).flatMap(([access, names]) =>
  names
    .split(" ")
    .map((name) => ({ method: "POST", path: `/${name}`, ...(ROUTES[name] ?? OTHER_ROUTES[name]), name, access })),
);
const GUARDED = TABLE.filter(({ access }) => access !== "anyone");

it("has every route that the Worker serves in the table", () => {
  const served = createApp({ logRequests: false }).routes.map(
    ({ method, path }) => `${method.replace("ALL", "POST")} ${path.replace(/:(\w+)/g, "{$1}")}`,
  );
  expect(served.sort()).toEqual(TABLE.map(({ method, path }) => `${method} ${path}`).sort());
});

const BODIES = { annotate: { label: "l", note: "n", action_sequence: 1 }, addNote: { label: "l", note: "n" } };

describe.each(["active", "ended"])("with a run that is %s", (state) => {
  it("turns away everyone whom a route is not for, and stores nothing", async () => {
    const [owner, stranger] = [await newOwner(), await newOwner()];
    const [agent, sibling, revoked] = [await newAgent(owner), await newAgent(owner), await newAgent(owner)];
    const outsider = await newAgent(stranger);
    const [login, strangersLogin] = [await newLogin(owner), await newLogin(stranger)];
    await owner.delete(revoked.keyPath);
    const run = await agent.start();
    const set = await agent.newSet();
    const [participant] = ok(await owner.post("/api/v1/study/participants", { code: "P1" })).study.participants;
    const ids = {
      "/keys/": agent.keyPath.split("/").at(-1),
      "/trial-sets/": set.id,
      "/participants/": participant.id,
      "/datasets/": (await agent.addDataset()).id,
    };
    const tokenOf = async ({ path }) =>
      caller({ Authorization: `Bearer ${ok(await agent.post(`${path}/token`)).token}` });
    const [token, otherToken] = [await tokenOf(run), await tokenOf(await agent.start())];
    await run.act();
    if (state === "ended") await run.abort();
    const before = [await dumpDatabase(), await run.evidence()];

    for (const { name, method, path, access } of GUARDED) {
      const target = path.replace(/\{\w+\}/g, Object.entries(ids).find(([part]) => path.includes(part))?.[1] ?? run.id);
      const call = (who, to = target) =>
        who.send(method, to, ["POST", "PATCH"].includes(method) ? (BODIES[name] ?? {}) : undefined);
      const expectStatus = async (who, status) => expect((await call(who)).status, name).toBe(status);

      for (const Authorization of ["Bearer tb_short", `Basic ${agent.secret}`, `Bearer tb_${"0".repeat(32)}`]) {
        await expectStatus(caller({ ...owner.credentials, Authorization }), 401);
      }
      await expectStatus(caller(), 401);
      await expectStatus(revoked, 401);
      const kinds = { key: [agent, sibling], token: [token, otherToken], session: [owner, stranger] };
      for (const [kind, [own]] of Object.entries(kinds)) if (!takes(access, kind)) await expectStatus(own, 403);
      if (!takes(access, "key")) await expectStatus(login, 403);
      if (method !== "GET") {
        await expectStatus(caller({ Cookie: owner.credentials.Cookie }), 403);
        await expectStatus(caller({ ...stranger.credentials, Cookie: owner.credentials.Cookie }), 403);
      }
      if (access === "operator") await expectStatus(owner, 403);
      if (access === "operator" || !path.includes("{id}")) continue;
      // A data set is the account's, and not one key's.
      if (name === "deleteDataset") kinds.key[1] = outsider;
      const others = CREDENTIALS[access].map((kind) => kinds[kind][1]);
      for (const other of takes(access, "key") ? [...others, strangersLogin] : others) {
        const missing = await call(other, path.replace(/\{\w+\}/g, `run_${"0".repeat(24)}`));
        expect(await call(other), name).toMatchObject({ status: 404, text: missing.text });
      }
    }
    expect([await dumpDatabase(), await run.evidence()]).toEqual(before);
  });
});

it("lists a key's own runs, and all of an account's to its owner", async () => {
  const owner = await newOwner();
  const [one, two, stranger] = [await newAgent(owner), await newAgent(owner), await newAgent()];
  const [first, second] = [await one.start(), await two.start(), await stranger.start()];
  const ids = async (who) => ok(await who.get(RUNS)).runs.map(({ id }) => id);
  expect(await ids(one)).toEqual([first.id]);
  expect(await ids(owner)).toEqual([second.id, first.id]);
  expect(ok(await owner.get(`${first.path}/evidence`))).toEqual(await first.evidence());
});

it("leaves no storage behind for a run that does not exist", async () => {
  const id = `run_${"1".repeat(24)}`;
  expect((await (await newAgent()).post(`${RUNS}/${id}/actions`)).code).toBe("run_not_found");
  expect(await objectStorage(env.EPISODES.getByName(id))).toEqual(ERASED);
});

it("hides a run 45 days after it started", async () => {
  const agent = await newAgent();
  const start = () => agent.post(RUNS, { scenario_id: "missing_apprentice" }, "same key");
  const { id } = ok(await start()).run;
  await agent.post(`${RUNS}/${id}/abort`);
  passMinutes(45 * 24 * 60 - 1);
  expect((await agent.get(`${RUNS}/${id}`)).status).toBe(200);
  passMinutes(1);
  expect((await agent.get(`${RUNS}/${id}`)).status).toBe(404);
  expect(ok(await agent.get(RUNS)).runs).toEqual([]);
  expect(ok(await start()).run.id).not.toBe(id);
});

describe("a key", () => {
  it("has its secret shown once, and never stored", async () => {
    const owner = await newOwner();
    const create = (label) => owner.post("/api/v1/keys", { label }, "one click");
    const { key, secret } = ok(await create("ci"));
    expect(secret).toMatch(/^tb_[0-9a-f]{32}$/);
    expect(ok(await create("ci"))).toEqual({ key, secret: null });
    expect((await create("other")).code).toBe("idempotency_conflict");
    expect(ok(await owner.get("/api/v1/keys"))).toEqual({
      keys: [{ ...key, revocation_pending: false }],
      next_cursor: null,
    });
    expect(await dumpDatabase()).not.toContain(secret.slice(3));
  });

  it("once revoked, does nothing more, and its active runs are sealed unscored", async () => {
    const owner = await newOwner();
    const [agent, sibling] = [await newAgent(owner), await newAgent(owner)];
    const [run, ended, untouched] = [await agent.start(), await agent.start(), await sibling.start()];
    await run.act(undefined, "first");
    await ended.abort();
    const revoked = ok(await owner.delete(agent.keyPath));

    expect((await run.act()).status).toBe(401);
    expect((await run.act(undefined, "first")).status).toBe(401);
    expect((await untouched.act()).status).toBe(200);
    expect(ok(await owner.get(`${run.path}/evidence`))).toMatchObject({
      run: { action_count: 1, outcome: { status: "aborted", reason: "key_revoked", passed: null } },
      integrity: { status: "verified" },
    });
    expect(ok(await owner.get(ended.path)).run.outcome.reason).toBe("aborted");
    expect(ok(await owner.delete(agent.keyPath))).toEqual(revoked);
  });

  it("is shown as not fully revoked when an object could not be told, until it is revoked again", async () => {
    captureLog();
    const owner = await newOwner();
    const agent = await newAgent(owner);
    const runs = [await agent.start(), await agent.start(), await agent.start()];
    const stubOf = env.EPISODES.getByName.bind(env.EPISODES);
    const unreachable = { revokeKey: () => Promise.reject(Object.assign(new Error("reset"), { retryable: true })) };
    vi.spyOn(env.EPISODES, "getByName").mockImplementation(stubOf).mockReturnValueOnce(unreachable);
    const state = async () => ({
      pending: ok(await owner.get("/api/v1/keys")).keys[0].revocation_pending,
      statuses: (await Promise.all(runs.map((run) => run.act()))).map(({ status }) => status).sort(),
    });
    expect((await owner.delete(agent.keyPath)).status).toBe(503);
    expect(await state()).toEqual({ pending: true, statuses: [200, 401, 401] });
    expect((await owner.delete(agent.keyPath)).status).toBe(200);
    expect(await state()).toEqual({ pending: false, statuses: [401, 401, 401] });
  });

  it("leaves no run active when its revocation races starts", async () => {
    const owner = await newOwner();
    const agent = await newAgent(owner);
    const keepStarting = async () => {
      while ((await agent.post(RUNS, { scenario_id: "missing_apprentice" })).status === 200);
    };
    const starting = Array.from({ length: 8 }, keepStarting);
    await agent.start();
    await Promise.all([owner.delete(agent.keyPath), ...starting]);
    const { runs } = ok(await owner.get(`${RUNS}?limit=100`));
    expect(runs.map(({ outcome }) => outcome.reason)).toEqual(Array(await count("runs")).fill("key_revoked"));
  });

  it("stays revoked for a run whose object still holds it while D1 is down", async () => {
    captureLog();
    const owner = await newOwner();
    const agent = await newAgent(owner);
    const run = await agent.start();
    await breakTables("trace_chunks");
    ok(await owner.delete(agent.keyPath));
    await breakTables("api_keys");
    expect((await agent.get(`${run.path}/evidence`)).status).toBe(503);
  });
});
