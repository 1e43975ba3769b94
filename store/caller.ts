import type { Session } from "../core/protocol/account.ts";

interface Credential {
  accountId: string;
  /** The hash of the key, the token or the session cookie. Idempotency-Keys are scoped to it. */
  hash: string;
}
export type KeyCaller = Credential & {
  kind: "key";
  keyId: string;
  /** True of a login, and of a local lab's own command. They see all of the account's runs, and play only their own. */
  hasOwnersView: boolean;
};
export type TokenCaller = Credential & { kind: "token"; runId: string };
export type SessionCaller = Credential & { kind: "session"; session: Session };
export type Caller = KeyCaller | TokenCaller | SessionCaller;
