import { Hono } from "hono";
import { ApiError } from "../core/protocol/api-error.ts";
import { RUN_MCP_PATH } from "../core/protocol/routes/runs.ts";
import type { Context, Env } from "./env.ts";
import { type ServeOptions, serve } from "./http/serve.ts";
import { accountEndpoints } from "./routes/accounts.ts";
import { datasetEndpoints } from "./routes/datasets.ts";
import { evidenceEndpoints } from "./routes/evidence.ts";
import { importRunsEndpoint } from "./routes/import-runs.ts";
import { keyEndpoints } from "./routes/keys.ts";
import { loginEndpoints } from "./routes/logins.ts";
import { memberEndpoints } from "./routes/members.ts";
import { modelsEndpoint } from "./routes/models.ts";
import { refuseRegistration } from "./routes/no-oauth.ts";
import { playEndpoints } from "./routes/play.ts";
import { publicEndpoints } from "./routes/public.ts";
import { reviewEndpoints } from "./routes/reviews.ts";
import { checkRulesEndpoint } from "./routes/rules.ts";
import { runListEndpoints } from "./routes/run-list.ts";
import { runEndpoints } from "./routes/runs.ts";
import { startEndpoint } from "./routes/start.ts";
import { statusEndpoint } from "./routes/status.ts";
import { studyEndpoints } from "./routes/study.ts";
import { toolCallEndpoint } from "./routes/tool-calls.ts";
import { trialSetEndpoints } from "./routes/trial-sets.ts";

const ENDPOINTS = [
  publicEndpoints,
  accountEndpoints,
  memberEndpoints,
  keyEndpoints,
  loginEndpoints,
  startEndpoint,
  runListEndpoints,
  runEndpoints,
  playEndpoints,
  toolCallEndpoint,
  evidenceEndpoints,
  reviewEndpoints,
  checkRulesEndpoint,
  trialSetEndpoints,
  importRunsEndpoint,
  datasetEndpoints,
  modelsEndpoint,
  studyEndpoints,
  statusEndpoint,
].flat();

export function createApp(options: ServeOptions): Hono<{ Bindings: Env }> {
  const app = new Hono<{ Bindings: Env }>();
  for (const { route, handle } of ENDPOINTS) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), serve(route, handle, options));
  }

  const mcp = (server: "serveMcp" | "serveRunMcp") => async (c: Context) => {
    // The import is lazy, so that a Durable Object does not build MCP's schemas each time it wakes in a new isolate.
    const servers = await import("./routes/mcp.ts");
    return servers[server](c, (request) => app.fetch(request, c.env));
  };
  app.all("/mcp", serve(null, mcp("serveMcp"), options));
  app.all(`${RUN_MCP_PATH}/:id`, serve(null, mcp("serveRunMcp"), options));
  app.post("/register", serve(null, refuseRegistration, options));

  const unknown = () =>
    Promise.reject(new ApiError("route_not_found", "No route has this method and path. See /api/v1/openapi.json."));
  app.notFound(serve(null, unknown, options));
  return app;
}
