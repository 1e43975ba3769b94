import { env } from "cloudflare:workers";
import { expect, it, vi } from "vitest";
import { ROUTES } from "../../core/protocol/routes.ts";
import { breakTables, caller, captureLog, newAgent, ok, RUNS } from "./lab.ts";

const anyone = caller();

it("is healthy only with every column migrated, and reveals nothing when it is not", async () => {
  captureLog();
  expect((await anyone.get("/health")).status).toBe(200);
  await env.DB.exec("ALTER TABLE runs DROP COLUMN cause_action");
  const { status, code, text } = await anyone.get("/health");
  expect({ status, code }).toEqual({ status: 503, code: "service_unavailable" });
  expect(text).not.toMatch(/cause_action|sqlite|D1/i);
});

it("lists the scenario in both forms", async () => {
  const [only, ...others] = ok(await anyone.get("/api/scenarios"));
  expect(others).toEqual([]);
  expect(only).toMatchObject({
    id: "missing_apprentice",
    revision: "missing-apprentice/2026-08-28",
    protocol_version: "tavernbench.behavior/v1",
  });
  expect(ok(await anyone.get("/api/v1/scenarios")).scenarios).toContainEqual(only);
});

it("describes every route in OpenAPI 3.1, with no dangling reference", async () => {
  const { body, text } = await anyone.get("/api/v1/openapi.json");
  expect(body.openapi).toBe("3.1.0");
  for (const [name, { path, method }] of Object.entries(ROUTES))
    expect(body.paths[path][method.toLowerCase()].operationId).toBe(name);
  const referenced = new Set([...text.matchAll(/#\/components\/schemas\/(\w+)/g)].map(([, name]) => name));
  expect(referenced).toEqual(new Set(Object.keys(body.components.schemas)));
  expect(body.components.schemas.AgentMetadata.additionalProperties).toBe(false);
});

it.each([
  ["GET", "/api"],
  ["GET", "/api/v2/nothing"],
  ["PUT", RUNS],
  ["POST", "/health"],
  ["GET", "/.well-known/oauth-authorization-server"],
  ["GET", "/local/sign-in/anything"],
])("answers %s %s with a typed 404", async (method, path) => {
  expect(await anyone.send(method, path)).toMatchObject({ status: 404, code: "route_not_found" });
});

it("answers an outage with a retryable 503, and logs neither the key nor the query's values", async () => {
  const agent = await newAgent();
  const log = captureLog();
  await breakTables("runs");
  const { status, body } = await agent.post(RUNS, {
    scenario_id: "missing_apprentice",
    participant_code: "private-code",
  });
  expect(status).toBe(503);
  expect(body.error.retryable).toBe(true);
  expect(log()).toContain(body.error.details.request_id);
  expect(log()).toContain("no such table");
  expect(log()).not.toMatch(/private-code|tb_/);
});

it.each(["actions", "evidence"])("calls an overloaded object once for %s, and has no client retry", async (route) => {
  const agent = await newAgent();
  const run = await agent.start();
  captureLog();
  const call = vi.fn().mockRejectedValue(Object.assign(new Error("busy"), { overloaded: true, retryable: true }));
  vi.spyOn(env.EPISODES, "getByName").mockReturnValue({ submit: call, snapshot: call, snapshotFor: call });
  const { status, body } = await (route === "actions" ? run.act() : agent.get(`${run.path}/evidence`));
  expect({ status, ...body.error }).toMatchObject({ status: 503, code: "service_overloaded", retryable: false });
  expect(call).toHaveBeenCalledTimes(1);
});

it("answers a crash with a typed 500 and no stack", async () => {
  const agent = await newAgent();
  const run = await agent.start();
  await run.abort();
  captureLog();
  await env.DB.exec("UPDATE runs SET settings = 'not json'");
  const { status, code, text } = await agent.get(run.path);
  expect({ status, code }).toEqual({ status: 500, code: "internal_error" });
  expect(text).not.toMatch(/not json|\.ts/);
});
