import type { Account, Session } from "../../core/protocol/account.ts";
import { ApiError, invalidField } from "../../core/protocol/api-error.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { disableAccount, enableAccount, findAccountById, listAccounts } from "../../store/accounts.ts";
import type { Database } from "../../store/database.ts";
import {
  acceptInvitation,
  createLink,
  deleteLink,
  findLink,
  type LinkRow,
  listLinks,
  resetPassword,
} from "../../store/links.ts";
import { forgetFailures, throttled } from "../../store/throttle.ts";
import type { Context } from "../env.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { signIn } from "../http/session-cookie.ts";
import { addressAllowance, requireOwnSite, usernameAllowance } from "../http/sign-in-guards.ts";
import { endRevokedRuns, tryEndRevokedRuns } from "../revocation.ts";
import { hashPassword } from "../secrets.ts";

/** How the operator lets others in. The lab sends no mail, so the operator passes each link on. */
export const memberEndpoints: Endpoint[] = [
  endpoint(ROUTES.listAccounts, async ({ db, query }) => {
    const { rows, nextCursor } = await listAccounts(db, query);
    return { accounts: rows, next_cursor: nextCursor };
  }),

  endpoint(ROUTES.changeAccount, async ({ c, db, caller, id, read }) => {
    await requireAccount(db, id);
    if ((await read()).body.disabled) {
      if (id === caller.accountId)
        throw new ApiError("forbidden", "You cannot disable your own account, since nobody could enable it again.");
      await disableAccount(db, id);
      await endRevokedRuns(c.env, id);
    } else await enableAccount(db, id);
    return { account: await requireAccount(db, id) };
  }),

  endpoint(ROUTES.invite, async ({ db, read }) => {
    const { body, retry } = await read();
    return createLink(db, body.label, null, retry);
  }),

  endpoint(ROUTES.createResetLink, async ({ db, id, read }) => {
    const account = await requireAccount(db, id);
    return createLink(db, account.username, account.id, (await read()).retry);
  }),

  endpoint(ROUTES.listLinks, async ({ db, query }) => {
    const { rows, nextCursor } = await listLinks(db, query);
    return { links: rows, next_cursor: nextCursor };
  }),

  endpoint(ROUTES.cancelLink, async ({ db, id }) => {
    if (!(await deleteLink(db, id)))
      throw new ApiError("link_not_found", "There is no such link. It may have been used.");
    return { deleted: true as const };
  }),

  endpoint(ROUTES.join, async ({ c, db, read }) => {
    requireOwnSite(c);
    const { secret, username, password } = (await read()).body;
    const link = await requireLink(c, db, secret, { forAccount: false });
    const account = await acceptInvitation(db, link, username, hashPassword(password));
    if (account) return signInByLink(c, db, account);
    throw (await findLink(db, secret))
      ? invalidField("username", "That username is taken. Choose another.")
      : unusableLink();
  }),

  endpoint(ROUTES.resetPassword, async ({ c, db, read }) => {
    requireOwnSite(c);
    const { secret, password } = (await read()).body;
    const link = await requireLink(c, db, secret, { forAccount: true });
    const account = await resetPassword(db, link, hashPassword(password));
    if (!account) throw unusableLink();
    await tryEndRevokedRuns(c.env, account.id);
    return signInByLink(c, db, account);
  }),
];

async function requireAccount(db: Database, id: string): Promise<Account> {
  const account = await findAccountById(db, id);
  if (!account) throw new ApiError("account_not_found", "The lab has no such account.");
  return account;
}

/** The name's failed sign-ins were guesses at a password that it no longer has, so they stop counting. */
async function signInByLink(c: Context, db: Database, account: Account): Promise<Session> {
  await forgetFailures(db, usernameAllowance(account.username));
  return signIn(c, account);
}

function requireLink(c: Context, db: Database, secret: string, kind: { forAccount: boolean }): Promise<LinkRow> {
  return throttled(db, [addressAllowance(c)], async () => {
    const link = await findLink(db, secret);
    if (!link || (link.accountId !== null) !== kind.forAccount) throw unusableLink();
    return link;
  });
}

function unusableLink(): ApiError {
  return new ApiError(
    "forbidden",
    "This link has been used, has expired or is cut short. Ask the operator for a new one.",
  );
}
