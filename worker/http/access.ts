import { ApiError } from "../../core/protocol/api-error.ts";
import { API_KEY_PATTERN } from "../../core/protocol/credentials.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { type Access, type CREDENTIALS, type CredentialKind, takes } from "../../core/protocol/routes.ts";
import type { Caller, KeyCaller, SessionCaller, TokenCaller } from "../../store/caller.ts";
import { connect } from "../../store/database.ts";
import { findActiveKey } from "../../store/keys.ts";
import { findSession } from "../../store/sessions.ts";
import { findActiveToken } from "../../store/tokens.ts";
import { type Context, OWNERS_VIEW } from "../env.ts";
import { sameSecret } from "../secrets.ts";
import { csrfToken, sessionToken } from "./session-cookie.ts";

export type CallerFor<A extends Access> = A extends "anyone"
  ? null
  : Extract<Caller, { kind: (typeof CREDENTIALS)[A][number] }>;

const WRONG_KIND: Record<CredentialKind, string> = {
  key: "An API key or a login cannot do this. Sign in to the site.",
  token: "A run's token can only read that run, act, annotate, and abort with no reason.",
  session: "A browser session cannot play. Send an API key as Authorization: Bearer.",
};

/** Checks the credential in D1 every time, so that a revocation takes effect on the next request. */
export async function authorize<A extends Access>(c: Context, access: A): Promise<CallerFor<A>> {
  if (access === "anyone") return null as CallerFor<A>;
  const caller = c.req.header("Authorization") === undefined ? await bySession(c) : await byBearer(c);
  if (!takes(access, caller.kind)) throw new ApiError("forbidden", WRONG_KIND[caller.kind]);
  if (access === "operator" && (caller as SessionCaller).session.account.role !== "operator") {
    throw new ApiError("forbidden", "Only the lab's operator can do this.");
  }
  const writes = !["GET", "HEAD"].includes(c.req.method);
  if (
    caller.kind === "session" &&
    writes &&
    !sameSecret(c.req.header("X-CSRF-Token") ?? "", caller.session.csrf_token)
  ) {
    throw new ApiError("forbidden", "A write with a cookie needs the X-CSRF-Token header, from GET /api/v1/session.", {
      header: "X-CSRF-Token",
    });
  }
  return caller as CallerFor<A>;
}

/** The request's bearer key or token, if it is well-formed. Whether it exists is not checked. */
export function presentedSecret(c: Context): string | null {
  const [, secret = ""] = /^Bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "") ?? [];
  return API_KEY_PATTERN.test(secret) ? secret : null;
}

export function presentedHash(c: Context): string | null {
  const secret = presentedSecret(c);
  return secret && sha256Hex(secret);
}

function keyRefused(): ApiError {
  const message =
    "The API key is malformed, unknown or revoked. Send Authorization: Bearer with tb_ and 32 hex digits.";
  return new ApiError("authentication_failed", message);
}

async function byBearer(c: Context): Promise<KeyCaller | TokenCaller> {
  const hash = presentedHash(c);
  if (!hash) throw keyRefused();
  const db = connect(c.env.DB);
  const key = await findActiveKey(db, hash);
  if (key) {
    const hasOwnersView = key.isLogin || c.env[OWNERS_VIEW] === true;
    return { kind: "key", accountId: key.accountId, keyId: key.id, hash, hasOwnersView };
  }
  const token = await findActiveToken(db, hash);
  if (token) return { kind: "token", ...token, hash };
  throw keyRefused();
}

async function bySession(c: Context): Promise<SessionCaller> {
  const token = sessionToken(c);
  const account = token && (await findSession(connect(c.env.DB), sha256Hex(token)));
  if (!account) throw new ApiError("authentication_failed", "Send an API key as Authorization: Bearer, or sign in.");
  return {
    kind: "session",
    accountId: account.id,
    hash: sha256Hex(token),
    session: { account, csrf_token: csrfToken(token) },
  };
}
