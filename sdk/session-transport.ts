import type { Account, Session } from "../core/protocol/account.ts";
import type { ReplyOf, Route } from "../core/protocol/routes.ts";
import { TavernBenchError, TypedError } from "./errors.ts";
import { type Call, Transport, type TransportOptions } from "./transport.ts";
import { API } from "./wire.ts";

const CSRF_HEADER = "X-CSRF-Token";

/** Another window has signed in to another account, so a write that was meant for the first was not made. */
export class AccountChangedError extends TavernBenchError {
  override readonly name = "AccountChangedError";
}

/** Sends the CSRF token of the browser's session. Windows share the cookie, so another one can replace the session. */
export class SessionTransport extends Transport {
  readonly #headers: Record<string, string>;
  #accountId: string | undefined;

  constructor(origin: string, options: TransportOptions) {
    const headers = {};
    super(origin, headers, options);
    this.#headers = headers;
  }

  adopt({ account, csrf_token }: Session): Account {
    this.#headers[CSRF_HEADER] = csrf_token;
    this.#accountId = account.id;
    return account;
  }

  /** A write that is refused for a stale token is sent again with the new one, if the account is still the same. */
  override async send<R extends Route>(route: R, call?: Call<R>): Promise<ReplyOf<R>> {
    const meantFor = this.#accountId;
    try {
      return await super.send(route, call);
    } catch (error) {
      if (!(error instanceof TypedError && error.failure.details.header === CSRF_HEADER)) throw error;
    }
    const session = await super.send(API.getSession);
    if (session.account.id !== meantFor)
      throw new AccountChangedError("Another window has signed in to another account, so this was not done.");
    this.adopt(session);
    return super.send(route, call);
  }
}
