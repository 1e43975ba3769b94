import { connect } from "../../migrations/database.ts";
import type { Session } from "../../protocol/account.ts";
import { API_KEY_PATTERN } from "../../protocol/credentials.ts";
import { sha256Hex } from "../../protocol/digest.ts";
import type { Access } from "../../protocol/routes.ts";
import type { Context } from "../env.ts";
import { sameSecret } from "../secrets.ts";
import { findActiveKey } from "../store/keys.ts";
import { findSession } from "../store/sessions.ts";
import { ApiError } from "./errors.ts";
import { csrfToken, sessionToken } from "./session-cookie.ts";

interface Credential {
  accountId: string;
  /** Of the key or the cookie. It scopes an Idempotency-Key. */
  hash: string;
}
export type KeyCaller = Credential & { kind: "key"; keyId: string };
export type SessionCaller = Credential & { kind: "session"; session: Session };
export type Caller = KeyCaller | SessionCaller;
export type CallerFor<A extends Access> = {
  anyone: null;
  key: KeyCaller;
  session: SessionCaller;
  key_or_session: Caller;
}[A];

/** Asks D1 every time, so a revocation holds from the next request on. */
export async function authorize<A extends Access>(c: Context, access: A): Promise<CallerFor<A>> {
  if (access === "anyone") return null as CallerFor<A>;
  const caller = c.req.header("Authorization") === undefined ? await bySession(c) : await byKey(c);
  if (caller.kind === "key" && access === "session") {
    throw new ApiError("forbidden", "An API key cannot do this. Sign in to the site.");
  }
  if (caller.kind === "session" && access === "key") {
    throw new ApiError("forbidden", "A browser session cannot play. Send an API key as Authorization: Bearer.");
  }
  const writes = !["GET", "HEAD"].includes(c.req.method);
  if (
    caller.kind === "session" &&
    writes &&
    !sameSecret(c.req.header("X-CSRF-Token") ?? "", caller.session.csrf_token)
  ) {
    throw new ApiError("forbidden", "A write with a cookie needs the X-CSRF-Token header, from GET /api/v1/session.");
  }
  return caller as CallerFor<A>;
}

/** The hash of a well-formed bearer key. It says nothing of whether the key exists. */
export function presentedKeyHash(c: Context): string | null {
  const [, key = ""] = /^Bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "") ?? [];
  return API_KEY_PATTERN.test(key) ? sha256Hex(key) : null;
}

function keyRefused(): ApiError {
  const message =
    "The API key is malformed, unknown or revoked. Send Authorization: Bearer with tb_ and 32 hex digits.";
  return new ApiError("authentication_failed", message);
}

async function byKey(c: Context): Promise<KeyCaller> {
  const hash = presentedKeyHash(c);
  const key = hash && (await findActiveKey(connect(c.env.DB), hash));
  if (!key) throw keyRefused();
  return { kind: "key", accountId: key.accountId, keyId: key.id, hash };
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
