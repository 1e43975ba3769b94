import type { Account, ApiKey, KeyPage, NewKey, Session, SetupRequest, SignInRequest } from "../protocol/account.ts";
import type { PageQuery } from "../protocol/fields.ts";
import { ROUTES } from "../protocol/routes.ts";
import { TypedError } from "./errors.ts";
import { ReviewClient } from "./review-client.ts";
import { Transport, type TransportOptions } from "./transport.ts";

/** An owner in a browser, which keeps the cookie. This keeps the CSRF token. */
export class OwnerClient extends ReviewClient {
  readonly #headers: Record<string, string>;

  constructor(origin: string, options: TransportOptions = {}) {
    const headers = {};
    super(new Transport(origin, headers, options));
    this.#headers = headers;
  }

  /** Null when nobody is signed in. */
  async currentAccount(): Promise<Account | null> {
    try {
      return this.#adopt(await this.transport.send(ROUTES.getSession));
    } catch (error) {
      if (error instanceof TypedError && error.status === 401) return null;
      throw error;
    }
  }

  async needsFirstAccount(): Promise<boolean> {
    return (await this.transport.send(ROUTES.getSetup)).needs_first_account;
  }

  async setUp(body: SetupRequest): Promise<Account> {
    return this.#adopt(await this.transport.send(ROUTES.setUp, { body }));
  }

  async signIn(body: SignInRequest): Promise<Account> {
    return this.#adopt(await this.transport.send(ROUTES.signIn, { body }));
  }

  async signOut(): Promise<void> {
    await this.transport.send(ROUTES.signOut);
  }

  listKeys(query: PageQuery = {}): Promise<KeyPage> {
    return this.transport.send(ROUTES.listKeys, { query });
  }

  createKey(label: string): Promise<NewKey> {
    return this.transport.send(ROUTES.createKey, { body: { label } });
  }

  async revokeKey(id: string): Promise<ApiKey> {
    return (await this.transport.send(ROUTES.revokeKey, { id })).key;
  }

  #adopt({ account, csrf_token }: Session): Account {
    this.#headers["X-CSRF-Token"] = csrf_token;
    return account;
  }
}
