import { ApiError } from "../../core/protocol/api-error.ts";
import { normalizeUsername } from "../../store/accounts.ts";
import type { Allowance } from "../../store/throttle.ts";
import type { Context } from "../env.ts";

const FAILURES_PER_USERNAME = 10;
const FAILURES_PER_ADDRESS = 30;
const WRONG_CODES_PER_ACCOUNT = 10;

export function addressOf(c: Context): string {
  return c.req.header("CF-Connecting-IP") ?? "unknown";
}

export function addressAllowance(c: Context): Allowance {
  return { subject: `address:${addressOf(c)}`, failures: FAILURES_PER_ADDRESS };
}

export function usernameAllowance(username: string): Allowance {
  return { subject: `username:${normalizeUsername(username)}`, failures: FAILURES_PER_USERNAME };
}

export function codeAllowance(accountId: string): Allowance {
  return { subject: `login-code:${accountId}`, failures: WRONG_CODES_PER_ACCOUNT };
}

/** There is no CSRF token before signing in, and another site must not sign a visitor in to an account of its own. */
export function requireOwnSite(c: Context): void {
  const origin = c.req.header("Origin");
  if (origin !== undefined && origin !== new URL(c.req.url).origin) {
    throw new ApiError("forbidden", "Sign in from the lab's own site.");
  }
}
