import { RUN_MCP_PATH } from "../../core/protocol/routes/runs.ts";
import { ROUTES, type Route } from "../../core/protocol/routes.ts";
import { log } from "../../log/log.ts";
import { isRunId } from "../../store/ids.ts";
import type { Context } from "../env.ts";
import { errorResponse, explainError } from "./errors.ts";
import { limitRate } from "./rate-limit.ts";

export interface ServeOptions {
  /** Whether to log a line for each request. Failures of the lab itself are logged either way. */
  logRequests: boolean;
}

/**
 * What every request goes through: an id, the rate limit, a typed error and a line in the log. That line has the
 * route's pattern and never the path, which is the caller's own text.
 */
export function serve(route: Route | null, handle: (c: Context) => Promise<Response>, { logRequests }: ServeOptions) {
  return async (c: Context): Promise<Response> => {
    const [request_id, beganMs] = [`req_${crypto.randomUUID()}`, Date.now()];
    let response: Response;
    let code: string | undefined;
    try {
      await limitRate(c, route);
      response = await handle(c);
    } catch (error) {
      const refusal = await explainError(c.env, error, request_id);
      [response, code] = [errorResponse(refusal), refusal.code];
    }
    response.headers.set("X-Request-Id", request_id);

    // An accepted action is not logged, since the trace already records it.
    if (logRequests && (code || route !== ROUTES.act)) {
      const run_id = [c.req.param("id") ?? ""].find(isRunId);
      const name = route ? `${route.method} ${route.path}` : (mcpPatternOf(c.req.path) ?? "unknown");
      log("request", { request_id, route: name, run_id, status: response.status, code, ms: Date.now() - beganMs });
    }
    return response;
  };
}

function mcpPatternOf(path: string): string | undefined {
  if (path === "/mcp") return path;
  return path.startsWith(`${RUN_MCP_PATH}/`) ? `${RUN_MCP_PATH}/{id}` : undefined;
}
