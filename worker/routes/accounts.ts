import { ApiError, invalidField } from "../../core/protocol/api-error.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { isLoopback } from "../../core/protocol/urls.ts";
import { changePassword, createFirstAccount, findAccount, findOperator } from "../../store/accounts.ts";
import { deleteSession, endSessionsAndLogins, findSession } from "../../store/sessions.ts";
import { throttled } from "../../store/throttle.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { clearCookie, sessionToken, signIn } from "../http/session-cookie.ts";
import { addressAllowance, requireOwnSite, usernameAllowance } from "../http/sign-in-guards.ts";
import { tryEndRevokedRuns } from "../revocation.ts";
import { checkPassword, hashPassword, sameSecret } from "../secrets.ts";

const MIN_SETUP_SECRET_CHARS = 16;

export const accountEndpoints: Endpoint[] = [
  endpoint(ROUTES.getSetup, async ({ c, db }) => {
    const token = sessionToken(c);
    const signed_in = token !== undefined && (await findSession(db, sha256Hex(token))) !== undefined;
    // It has this machine's paths, which a stranger who comes through a tunnel is not told.
    const info = signed_in || isLoopback(new URL(c.req.url)) ? c.env.LOCAL_LAB_INFO : undefined;
    const local = info === undefined ? undefined : JSON.parse(info);
    return { needs_first_account: !signed_in && !(await findOperator(db)), signed_in, local };
  }),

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
    const account = await throttled(db, [addressAllowance(c), usernameAllowance(username)], async () => {
      const found = await findAccount(db, username);
      // A disabled account gets the same answer, so that it does not confirm a guessed password.
      if (checkPassword(password, found?.passwordHash) && found?.account.disabled_at === null) return found.account;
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

  endpoint(ROUTES.signOutEverywhere, async ({ c, db, caller }) => {
    await endSessionsAndLogins(db, caller.accountId);
    await tryEndRevokedRuns(c.env, caller.accountId);
    clearCookie(c);
    return { signed_out: true as const };
  }),

  endpoint(ROUTES.changePassword, async ({ c, db, caller: { session, hash }, read }) => {
    const { current_password = "", password } = (await read()).body;
    const { id, username } = session.account;
    await throttled(db, [usernameAllowance(username)], async () => {
      const stored = (await findAccount(db, username))?.passwordHash;
      if (stored && !checkPassword(current_password, stored))
        throw invalidField("current_password", "The current password is wrong.");
    });
    await changePassword(db, id, hashPassword(password), hash);
    await tryEndRevokedRuns(c.env, id);
    return { ...session, account: { ...session.account, has_password: true } };
  }),
];
