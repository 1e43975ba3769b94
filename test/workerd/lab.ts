import { createScheduledController, runInDurableObject } from "cloudflare:test";
import { env, exports } from "cloudflare:workers";
import { expect, vi } from "vitest";
import { newApiKey } from "../../core/protocol/credentials.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { ErrorReply } from "../../core/protocol/failure.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { connect } from "../../store/database.ts";
import { newId, now } from "../../store/ids.ts";
import { accounts } from "../../store/schema.ts";
import { createSession } from "../../store/sessions.ts";
import worker from "../../worker/index.ts";

export const ORIGIN = "https://lab.test";
export const RUNS = "/api/v1/research-runs";
export const SETS = "/api/v1/trial-sets";
export const OBSERVE = { action: "observe" };

/** Sends real requests with these headers, and holds every reply to the contract's shapes. `settings` are an operator's. */
export function caller(credentials = {}, settings?) {
  async function send(method, path, body?, headers = {}) {
    const raw = typeof body === "string" || ArrayBuffer.isView(body) || body instanceof ReadableStream;
    const init = { method, body: raw ? body : JSON.stringify(body), headers: { ...credentials, ...headers } };
    const response = await (settings
      ? worker.fetch(new Request(ORIGIN + path, init), { ...env, ...settings })
      : exports.default.fetch(ORIGIN + path, init));
    const text = await response.text();
    const reply = JSON.parse(text);
    (response.status === 200 ? routeOf(method, path).reply : ErrorReply).parse(reply);
    return { status: response.status, headers: response.headers, text, body: reply, code: reply.error?.code };
  }
  const post = (path, body = {}, idempotencyKey?) =>
    send("POST", path, body, idempotencyKey && { "Idempotency-Key": idempotencyKey });
  const get = (path) => send("GET", path);
  return {
    credentials,
    send,
    get,
    post,
    patch: (path, body) => send("PATCH", path, body),
    delete: (path) => send("DELETE", path),
    async newSet(fields = {}) {
      const { trial_set } = ok(
        await post(SETS, { label: "test", scenario_id: "missing_apprentice", trials: 4, ...fields }),
      );
      const path = `${SETS}/${trial_set.id}`;
      const slot = (trial) => ({ trial_set_id: trial_set.id, task_id: "0", trial });
      return { ...trial_set, path, slot, report: async () => ok(await get(path)).report };
    },
    async addDataset(content = findDomain("retail").sample()) {
      const { part } = ok(await post("/api/v1/datasets/parts", { text: JSON.stringify(content) }));
      return ok(await post("/api/v1/datasets", { parts: [part] })).dataset;
    },
    async play(moves, fields = {}) {
      const run = await this.start(fields);
      let status = "active";
      for (const move of moves) status = ok(await run.act(move)).outcome.status;
      if (status === "active") await run.abort();
      return run;
    },
    async start(fields = {}) {
      const { run } = ok(await post(RUNS, { scenario_id: "missing_apprentice", ...fields }));
      const path = `${RUNS}/${run.id}`;
      return {
        id: run.id,
        path,
        episode: () => env.EPISODES.getByName(run.id),
        act: (action = OBSERVE, key?) => post(`${path}/actions`, action, key),
        annotate: (fields = {}, key?) =>
          post(`${path}/annotations`, { label: "l", note: "n", action_sequence: 1, ...fields }, key),
        abort: (body = {}, key?) => post(`${path}/abort`, body, key),
        evidence: async () => ok(await get(`${path}/evidence`)),
      };
    },
  };
}

function routeOf(method, path) {
  const matches = (route) =>
    route.method === method && new RegExp(`^${route.path.replace(/\{\w+\}/g, "[^/]+")}(\\?|$)`).test(path);
  return Object.values(ROUTES).find(matches);
}

export function ok(reply) {
  expect(reply.status, reply.text).toBe(200);
  return reply.body;
}

/** A signed-in account, made without the cost of a password hash. */
export async function newOwner(role = "member") {
  const db = connect(env.DB);
  const id = newId("account");
  await db.insert(accounts).values({ id, username: id, role, createdAt: now() });
  const Cookie = `__Host-tavernbench_session=${await createSession(db, id)}`;
  const { csrf_token } = ok(await caller({ Cookie }).get("/api/v1/session"));
  return caller({ Cookie, "X-CSRF-Token": csrf_token });
}

export async function newAgent(owner?) {
  const { key, secret } = ok(await (owner ?? (await newOwner())).post("/api/v1/keys", { label: "test" }));
  return { ...caller({ Authorization: `Bearer ${secret}` }), secret, keyPath: `/api/v1/keys/${key.id}` };
}

export const LOGINS = "/api/v1/login-requests";

/** Asks for a login as the command does. The result is the caller that it becomes if approved. */
export async function askForLogin(headers = {}) {
  const secret = newApiKey();
  const body = { label: "laptop", key_sha256: sha256Hex(secret) };
  const { id, code } = ok(await caller(headers).post(LOGINS, body));
  const status = async () => ok(await caller().get(`${LOGINS}/${id}`)).status;
  return { ...caller({ Authorization: `Bearer ${secret}` }), secret, body, code, status };
}

export async function newLogin(owner) {
  const login = await askForLogin();
  ok(await owner.post(`${LOGINS}/decisions`, { code: login.code, approve: true }));
  return login;
}

/** Tests share the isolate with the Worker and its objects, so this moves their clock too. */
export function passMinutes(minutes) {
  const later = Date.now() + minutes * 60_000;
  vi.spyOn(Date, "now").mockReturnValue(later);
}

/** Makes D1's queries on these tables fail for real, until the returned function is called. */
export async function breakTables(...tables) {
  const rename = (from, to) =>
    env.DB.batch(tables.map((name) => env.DB.prepare(`ALTER TABLE ${name}${from} RENAME TO ${name}${to}`)));
  await rename("", "_away");
  return () => rename("_away", "");
}

/** As its cron trigger would. */
export function sweepNow(name) {
  return worker.scheduled(createScheduledController({ cron: name === "repair" ? "* * * * *" : "17 * * * *" }), env);
}

export const D1 = () => Object.getPrototypeOf(env.DB);

export function captureLog() {
  const spies = ["log", "error"].map((level) => vi.spyOn(console, level).mockImplementation(() => {}));
  return () => spies.flatMap((spy) => spy.mock.calls.flat()).join("\n");
}

export function objectStorage(stub) {
  return runInDurableObject(stub, async (_instance, { storage }) => ({
    tables: storage.sql.exec("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*'").toArray()
      .length,
    alarm: await storage.getAlarm(),
  }));
}
export const ERASED = { tables: 0, alarm: null };

export const count = (table) => env.DB.prepare(`SELECT count(*) AS n FROM ${table}`).first("n");

export async function dumpDatabase() {
  const tables = await env.DB.prepare(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*'",
  ).raw();
  return JSON.stringify(await Promise.all(tables.map(([name]) => env.DB.prepare(`SELECT * FROM ${name}`).raw())));
}
