import { ApiError, invalidField } from "../../core/protocol/api-error.ts";
import { LOGIN_CODE_MINUTES, type Login } from "../../core/protocol/login.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { findAccountById } from "../../store/accounts.ts";
import type { KeyCaller, SessionCaller } from "../../store/caller.ts";
import type { Database } from "../../store/database.ts";
import { findActiveKey, keyFromRow } from "../../store/keys.ts";
import { createLoginRequest, decideLogin, findWaitingLogin, readLoginStatus } from "../../store/login-requests.ts";
import { throttled } from "../../store/throttle.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { addressOf, codeAllowance, requireOwnSite } from "../http/sign-in-guards.ts";
import { revokeKey } from "../revocation.ts";

/**
 * How the command gets the owner's view. It makes a key and sends only the hash, so no reply holds a secret, and a lost
 * one loses nothing.
 */
export const loginEndpoints: Endpoint[] = [
  endpoint(ROUTES.startLogin, async ({ c, db, read }) => {
    requireOwnSite(c);
    const { id, code, expiresAt } = await createLoginRequest(db, (await read()).body, addressOf(c));
    return { id, code, expires_at: expiresAt };
  }),

  endpoint(ROUTES.pollLogin, async ({ db, id }) => ({ status: await readLoginStatus(db, id) })),

  endpoint(ROUTES.findLoginRequest, async ({ c, db, caller, read }) => {
    const { body } = await read();
    const { code, label, address, createdAt } = await tryCode(db, caller, () => findWaitingLogin(db, body.code));
    return { code, label, address, same_address: address === addressOf(c), created_at: createdAt };
  }),

  endpoint(ROUTES.decideLogin, async ({ db, caller, read }) => {
    const { body, retry } = await read();
    return { status: await tryCode(db, caller, () => decideLogin(db, caller, body, retry)) };
  }),

  endpoint(ROUTES.getLogin, ({ db, caller }) => requireLogin(db, caller)),

  endpoint(ROUTES.logOut, async ({ c, db, caller }) => {
    const { key } = await requireLogin(db, caller);
    return { key: await revokeKey(c.env, caller.accountId, key.id) };
  }),
];

function tryCode<Found>(db: Database, caller: SessionCaller, find: () => Promise<Found | undefined>): Promise<Found> {
  return throttled(db, [codeAllowance(caller.accountId)], async () => {
    const found = await find();
    if (found) return found;
    throw invalidField(
      "code",
      `No login is waiting with that code. A code works once, for ${LOGIN_CODE_MINUTES} minutes. Check it, or run tavernbench login again.`,
    );
  });
}

async function requireLogin(db: Database, { hash, accountId }: KeyCaller): Promise<Login> {
  const [row, account] = await Promise.all([findActiveKey(db, hash), findAccountById(db, accountId)]);
  if (row?.isLogin && account) return { username: account.username, key: keyFromRow(row) };
  throw new ApiError("forbidden", "This is an API key, and not a login. Its owner can revoke it on the site.");
}
