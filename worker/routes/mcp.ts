import { createMcpHandler, type Server } from "@modelcontextprotocol/server";
import { ApiError } from "../../core/protocol/api-error.ts";
import { isJsonObject } from "../../core/protocol/json.ts";
import { rawMembers } from "../../core/protocol/json-members.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { parseJsonObject } from "../../core/protocol/parse-json.ts";
import { Client } from "../../sdk/client.ts";
import { createRunServer } from "../../sdk/mcp/run-server.ts";
import { createMcpServer } from "../../sdk/mcp/server.ts";
import type { Context } from "../env.ts";
import { authorizeAndFindRun } from "../find-run.ts";
import { authorize, presentedSecret } from "../http/access.ts";
import { readText } from "../http/body.ts";
import { readRunView } from "./evidence.ts";

// Both servers speak Streamable HTTP, with no session. Each tool calls the API with the caller's own credential, so it
// can do nothing that the caller could not.

type Api = (request: Request) => Response | Promise<Response>;

/** This host is never resolved, because the client's requests go straight to the API's own handlers. */
const INNER_HOST = "https://lab.invalid";

/** Serves the lab's tools, which start, play and review runs. */
export async function serveMcp(c: Context, api: Api): Promise<Response> {
  const caller = await authorize(c, "key_or_token");
  refuseOtherOrigins(c);
  const client = clientOf(c, api);
  return answer(c.req.raw, () => createMcpServer(() => client, caller.kind === "token" ? caller.runId : undefined));
}

/** Serves one run, whose tools are its scenario's. */
export async function serveRunMcp(c: Context, api: Api): Promise<Response> {
  const found = await authorizeAndFindRun(c, "key_or_token");
  refuseOtherOrigins(c);
  const { url, method, headers } = c.req.raw;
  const body = method === "POST" ? await readText(c) : undefined;
  return answer(new Request(url, { method, headers, body }), async () =>
    createRunServer(clientOf(c, api), await readRunView(found, c), argumentsTextIn(body ?? "")),
  );
}

function refuseOtherOrigins(c: Context): void {
  const origin = c.req.header("Origin");
  if (origin !== undefined && origin !== new URL(c.req.url).origin) {
    throw new ApiError("forbidden", "A page of another origin cannot use MCP here.");
  }
}

function clientOf(c: Context, api: Api): Client {
  return new Client({
    host: INNER_HOST,
    apiKey: String(presentedSecret(c)),
    // Retries are kept short, because the caller is waiting on an open request.
    patienceMs: 10_000,
    fetch: async (url, init) => api(new Request(url, init)),
  });
}

async function answer(request: Request, server: () => Server | Promise<Server>): Promise<Response> {
  const response = await createMcpHandler(server, { maxRequestBodySize: LIMITS.bodyBytes }).fetch(request);
  response.headers.set("Cache-Control", "no-store");
  return response;
}

/** The arguments of a JSON-RPC request as its sender wrote them. A batch of requests has none. */
function argumentsTextIn(body: string): string | undefined {
  if (!isJsonObject(parseJsonObject(body)?.params)) return undefined;
  return rawMembers(String(rawMembers(body).get("params"))).get("arguments");
}
