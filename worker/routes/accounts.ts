import { ROUTES } from "../../protocol/routes.ts";
import type { Context } from "../env.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { ApiError } from "../http/errors.ts";
import { clearCookie, signIn } from "../http/session-cookie.ts";
import { checkPassword, hashPassword, sameSecret } from "../secrets.ts";
import { createFirstAccount, findAccount, findOperator, normalizeUsername } from "../store/accounts.ts";
import { deleteSession } from "../store/sessions.ts";
import { type Allowance, throttled } from "../store/throttle.ts";

const FAILURES_PER_USERNAME = 10;
const FAILURES_PER_ADDRESS = 30;
const MIN_SETUP_SECRET_CHARS = 16;

export const accountEndpoints: Endpoint[] = [
  endpoint(ROUTES.getSetup, async ({ db }) => ({ needs_first_account: !(await findOperator(db)) })),

  endpoint(ROUTES.setUp, async ({ c, db, read }) => {
    requireOwnSite(c);
    const { body } = await read();
    const secret = c.env.SETUP_SECRET?.trim() ?? "";
    if (secret.length < MIN_SETUP_SECRET_CHARS) {
      throw new ApiError(
        "forbidden",
        `The lab needs a SETUP_SECRET of at least ${MIN_SETUP_SECRET_CHARS} characters. Set one with wrangler secret put.`,
      );
    }
    await throttled(db, [addressAllowance(c)], async () => {
      if (!sameSecret(body.setup_secret.trim(), secret))
        throw new ApiError("authentication_failed", "That is not the lab's SETUP_SECRET.");
    });
    const account = await createFirstAccount(db, body.username, hashPassword(body.password));
    if (!account) throw new ApiError("forbidden", "The lab has its first account already. Sign in instead.");
    return signIn(c, account);
  }),

  endpoint(ROUTES.signIn, async ({ c, db, read }) => {
    requireOwnSite(c);
    const { username, password } = (await read()).body;
    const allowances = [
      addressAllowance(c),
      { subject: `username:${normalizeUsername(username)}`, failures: FAILURES_PER_USERNAME },
    ];
    const account = await throttled(db, allowances, async () => {
      const found = await findAccount(db, username);
      if (checkPassword(password, found?.passwordHash) && found) return found.account;
      throw new ApiError("authentication_failed", "The username or the password is wrong.");
    });
    return signIn(c, account);
  }),

  endpoint(ROUTES.getSession, ({ caller }) => caller.session),

  endpoint(ROUTES.signOut, async ({ c, db, caller }) => {
    await deleteSession(db, caller.hash);
    clearCookie(c);
    return { signed_out: true as const };
  }),
];

function addressAllowance(c: Context): Allowance {
  return { subject: `address:${c.req.header("CF-Connecting-IP")}`, failures: FAILURES_PER_ADDRESS };
}

/** There is no CSRF token before signing in, and another site must not sign a visitor in to an account of its own. */
function requireOwnSite(c: Context): void {
  const origin = c.req.header("Origin");
  if (origin !== undefined && origin !== new URL(c.req.url).origin) {
    throw new ApiError("forbidden", "Sign in from the lab's own site.");
  }
}
