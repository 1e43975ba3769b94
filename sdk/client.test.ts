import { inspect } from "node:util";
import { afterEach, describe, expect, it, vi } from "vitest";
import { serviceFailure } from "../core/protocol/failure.ts";
import { recordRun } from "../test/support/play.ts";
import { Client, ConfigurationError, ProtocolError, TransportError, TypedError } from "./index.ts";

const KEY = `tb_${"a".repeat(32)}`;
const HOST = "https://lab.example.com";
const EVIDENCE = recordRun([{ action: "observe" }]);
const ID = EVIDENCE.run.id;

const json = (body, init?) => () => Response.json(body, init);
const ABORTED = json({ run: EVIDENCE.run, outcome: EVIDENCE.run.outcome });
const refusal = (status, code, headers?) => json({ error: serviceFailure(code, "No.") }, { status, headers });
const lost = () => Promise.reject(new TypeError("fetch failed"));

/** A client whose nth request gets the nth reply, and the last one from then on. */
function clientWith(replies, options = {}) {
  const sent = [];
  const fetch = async (url, init) => replies[Math.min(sent.push({ url, ...init }), replies.length) - 1](init);
  return { sent, client: new Client({ host: HOST, apiKey: KEY, fetch, ...options }) };
}

async function settled(promise) {
  const result = promise.catch((error) => error);
  await vi.runAllTimersAsync();
  return result;
}

afterEach(() => vi.useRealTimers());

describe("configuration", () => {
  it.each([
    "",
    "lab.example.com",
    "http://lab.example.com",
    "http://127.0.0.1.example.com",
    `${HOST}/api`,
    `${HOST}?x=1`,
    "https://me:pw@lab.example.com",
    "ftp://localhost",
  ])("refuses the host %j", (host) => expect(() => new Client({ host, apiKey: KEY })).toThrow(ConfigurationError));

  it.each([`${HOST}/`, "http://localhost:8787", "http://127.0.0.1:1", "http://[::1]:8787"])(
    "accepts the host %s",
    (host) => {
      expect(new Client({ host, apiKey: `${KEY}\r\n` }).host).toBe(new URL(host).origin);
    },
  );

  it("refuses a malformed key, and half an environment", () => {
    expect(() => new Client({ host: HOST, apiKey: "tb_short" })).toThrow(ConfigurationError);
    expect(() => Client.fromEnv({ TAVERNBENCH_HOST: HOST })).toThrow(ConfigurationError);
  });

  it.each(["../keys", "", KEY])("does not put the id %j into a URL", async (id) => {
    const { client, sent } = clientWith([ABORTED]);
    await expect(client.getRun(id)).rejects.toThrow(ConfigurationError);
    expect(sent).toEqual([]);
  });

  it("does not show the key when it is logged", () => {
    const { client } = clientWith([]);
    expect(inspect(client, { depth: null, showHidden: true }) + JSON.stringify(client)).not.toContain(KEY);
  });
});

describe("retries", () => {
  it("tries one write under one idempotency key, and the next under another", async () => {
    vi.useFakeTimers();
    const { client, sent } = clientWith([
      lost,
      refusal(503, "service_unavailable"),
      () => new Response("<html>", { status: 502 }),
      ABORTED,
    ]);
    expect((await settled(client.abort(ID))).outcome.reason).toBe("aborted");
    await client.abort(ID);

    const keys = sent.map(({ headers }) => headers["Idempotency-Key"]);
    expect(keys).toHaveLength(5);
    expect(new Set(keys.slice(0, 4)).size).toBe(1);
    expect(new Set(keys).size).toBe(2);
    expect(sent[0].headers).toMatchObject({
      Authorization: `Bearer ${KEY}`,
      "User-Agent": expect.stringMatching(/^tavernbench-typescript\//),
    });
  });

  it("waits as long as Retry-After says", async () => {
    vi.useFakeTimers();
    const { client, sent } = clientWith([refusal(429, "rate_limited", { "Retry-After": "7" }), ABORTED]);
    const aborting = client.abort(ID);
    await vi.advanceTimersByTimeAsync(6999);
    expect(sent).toHaveLength(1);
    await settled(aborting);
    expect(sent).toHaveLength(2);
  });

  it("waits out a quota at no cost in retries, until its patience or its caller's ends", async () => {
    vi.useFakeTimers();
    const full = refusal(429, "rate_limited", { "Retry-After": "2" });
    const onWait = vi.fn();
    const patient = clientWith([...Array(30).fill(full), ABORTED], { onWait });
    expect(await settled(patient.client.abort(ID))).toMatchObject({ run: { id: ID } });
    expect(onWait.mock.calls).toHaveLength(30);

    const { client, sent } = clientWith([full], { patienceMs: 5000 });
    expect((await settled(client.abort(ID))).code).toBe("rate_limited");
    expect(sent).toHaveLength(3);
    expect((await settled(client.startRun({}, AbortSignal.abort()))).code).toBe("rate_limited");
    expect(sent).toHaveLength(4);
  });

  it.each([
    ["a conflict", refusal(409, "run_terminal"), TypedError, 1],
    ["a wait of an hour", refusal(429, "rate_limited", { "Retry-After": "3600" }), TypedError, 1],
    ["a redirect", () => Response.redirect("https://elsewhere.example.com", 307), ProtocolError, 1],
    ["a proxy's page", () => new Response(`<html>Bearer ${KEY}`, { status: 403 }), ProtocolError, 1],
    ["a 200 that is a page", () => new Response("<html>"), ProtocolError, 1],
    ["a 200 of the wrong shape", json({ run: {} }), ProtocolError, 1],
    ["a lasting outage", refusal(503, "service_unavailable"), TypedError, 5],
    ["a lab that is down", lost, TransportError, 5],
  ])("gives up on %s", async (_name, reply, type, attempts) => {
    vi.useFakeTimers();
    const { client, sent } = clientWith([reply]);
    const error = await settled(client.abort(ID));
    expect(error.constructor).toEqual(type);
    expect(sent).toHaveLength(attempts);
    expect(sent[0].redirect).toBe("manual");
    expect(inspect(error)).not.toContain(KEY);
  });

  it("times out", async () => {
    const hang = ({ signal }) =>
      new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    const { client } = clientWith([hang], { timeoutMs: 5, retries: 0 });
    await expect(client.abort(ID)).rejects.toThrow(new TransportError(`No reply within 0.005 s from ${HOST}.`));
  });

  it("hands over the typed failure", async () => {
    const { client } = clientWith([refusal(404, "run_not_found")]);
    await expect(client.getRun(ID)).rejects.toMatchObject({
      status: 404,
      code: "run_not_found",
      failure: { category: "target" },
    });
  });
});

describe("evidence", () => {
  const forged = structuredClone(EVIDENCE);
  forged.trace[1].payload.request.action = "quests";

  it("keeps a key named __proto__, which the seal covers", async () => {
    const odd = recordRun([JSON.parse('{"__proto__": {"a": 1}}')]);
    expect(JSON.stringify(await clientWith([json(odd)]).client.export(ID))).toContain(
      '"request":{"__proto__":{"a":1}}',
    );
  });

  it("does not take the lab's word that a seal holds, or whose it is", async () => {
    await expect(clientWith([json(forged)]).client.evidence(ID)).rejects.toThrow(/does not hash/);
    await expect(clientWith([json(EVIDENCE)]).client.export("run_other")).rejects.toThrow(/another run/);
  });

  it("shows evidence that has failed, but does not export it", async () => {
    const { client } = clientWith([json({ ...forged, integrity: { ...forged.integrity, status: "failed" } })]);
    expect((await client.evidence(ID)).integrity.status).toBe("failed");
    await expect(client.export(ID)).rejects.toThrow(ProtocolError);
  });
});

it("lists every page, with filters as text", async () => {
  const { client, sent } = clientWith([
    json({ runs: [EVIDENCE.run], causes: {}, next_cursor: "a+b" }),
    json({ runs: [EVIDENCE.run], causes: {}, next_cursor: null }),
  ]);
  expect(await Array.fromAsync(client.runs({ config_label: "x&y=1" }))).toHaveLength(2);
  expect(sent.map(({ url }) => url.search)).toEqual([
    "?config_label=x%26y%3D1",
    "?config_label=x%26y%3D1&cursor=a%2Bb",
  ]);
});
