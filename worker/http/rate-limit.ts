import { ApiError } from "../../core/protocol/api-error.ts";
import type { Route } from "../../core/protocol/routes.ts";
import { logError } from "../../log/log.ts";
import type { Context } from "../env.ts";
import { presentedHash } from "./access.ts";

/** These must match the rate limiters' periods in wrangler.toml. */
const WAIT_SECONDS = { REQUEST_RATE: 10, SIGN_IN_RATE: 60 };

/**
 * Flood control, before anything touches storage: by key where there is one, and else by address. Cloudflare counts
 * loosely and in each location apart, so whatever must be exact is counted in D1. A local lab has no such bindings.
 */
export async function limitRate(c: Context, route: Route | null): Promise<void> {
  const name = route?.takesPassword ? "SIGN_IN_RATE" : "REQUEST_RATE";
  const limiter = c.env[name];
  if (!limiter) return;
  const key = (name === "REQUEST_RATE" && presentedHash(c)) || String(c.req.header("CF-Connecting-IP"));
  const outcome = await limiter.limit({ key }).catch((error: unknown) => logError("rate_limit_failed", error, {}));
  if (outcome?.success !== false) return;
  const seconds = WAIT_SECONDS[name];
  throw new ApiError("rate_limited", `Too many requests. Try again in ${seconds} s.`, { retry_after_seconds: seconds });
}
