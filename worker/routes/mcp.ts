import { createMcpHandler } from "@modelcontextprotocol/server";
import { ApiError } from "../../core/protocol/api-error.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { Client } from "../../sdk/client.ts";
import { createMcpServer } from "../../sdk/mcp/server.ts";
import type { Context } from "../env.ts";
import { authorize, presentedSecret } from "../http/access.ts";

/** This host is never resolved, because the client's requests go straight to the API's own handlers. */
const INNER_HOST = "https://lab.invalid";

/**
 * Serves MCP over Streamable HTTP, with no session. Each tool calls `api` with the caller's own credential, so it can
 * do nothing that the caller could not.
 */
export async function serveMcp(c: Context, api: (request: Request) => Response | Promise<Response>): Promise<Response> {
  const caller = await authorize(c, "key_or_token");
  const origin = c.req.header("Origin");
  if (origin !== undefined && origin !== new URL(c.req.url).origin) {
    throw new ApiError("forbidden", "A page of another origin cannot use MCP here.");
  }

  const client = new Client({
    host: INNER_HOST,
    apiKey: String(presentedSecret(c)),
    // Retries are kept short, because the caller is waiting on an open request.
    patienceMs: 10_000,
    fetch: async (url, init) => api(new Request(url, init)),
  });
  const server = () => createMcpServer(() => client, caller.kind === "token" ? caller.runId : undefined);
  const { fetch } = createMcpHandler(server, { maxRequestBodySize: LIMITS.bodyBytes });
  const response = await fetch(c.req.raw);
  response.headers.set("Cache-Control", "no-store");
  return response;
}
