import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Account, Session } from "../../core/protocol/account.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { connect } from "../../store/database.ts";
import { createSession, SESSION_MS } from "../../store/sessions.ts";
import type { Context } from "../env.ts";

export function cookieName(c: Context): string {
  const { protocol, port } = new URL(c.req.url);
  // Browsers share cookies between ports, so two local labs would sign each other out.
  return protocol === "https:" ? "__Host-tavernbench_session" : `tavernbench_session_${port}`;
}

export function sessionToken(c: Context): string | undefined {
  return getCookie(c, cookieName(c));
}

/** The CSRF token is derived from the cookie, which scripts cannot read, so there is nothing more to store. */
export function csrfToken(token: string): string {
  return sha256Hex(`csrf:${token}`);
}

export async function signIn(c: Context, account: Account): Promise<Session> {
  const token = await createSession(connect(c.env.DB), account.id);
  setCookie(c, cookieName(c), token, { ...attributes(c), maxAge: SESSION_MS / 1000 });
  return { account, csrf_token: csrfToken(token) };
}

export function clearCookie(c: Context): void {
  deleteCookie(c, cookieName(c), attributes(c));
}

function attributes(c: Context): { httpOnly: true; sameSite: "Lax"; path: "/"; secure: boolean } {
  return { httpOnly: true, sameSite: "Lax", path: "/", secure: c.req.url.startsWith("https:") };
}
