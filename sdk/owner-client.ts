import type {
  Account,
  AccountPage,
  ApiKey,
  JoinRequest,
  KeyPage,
  LinkPage,
  NewKey,
  NewLink,
  PasswordChange,
  ResetRequest,
  Session,
  SetupRequest,
  SignInRequest,
} from "../core/protocol/account.ts";
import type { PageQuery } from "../core/protocol/fields.ts";
import type { ParticipantChange, Study } from "../core/protocol/study.ts";
import { ReviewClient } from "./review-client.ts";
import { Transport, type TransportOptions } from "./transport.ts";
import type { EvidenceExport } from "./wire.ts";
import { API } from "./wire.ts";

export interface Visitor {
  /** Null when nobody is signed in. */
  account: Account | null;
  needsFirstAccount: boolean;
}

/** An owner in a browser, which keeps the cookie. This keeps the CSRF token. */
export class OwnerClient extends ReviewClient {
  readonly #headers: Record<string, string>;

  constructor(origin: string, options: TransportOptions = {}) {
    const headers = {};
    super(new Transport(origin, headers, options));
    this.#headers = headers;
  }

  /** It asks first, since a browser logs a 401 as an error. */
  async visitor(): Promise<Visitor> {
    const { signed_in, needs_first_account } = await this.transport.send(API.getSetup);
    const account = signed_in ? this.#adopt(await this.transport.send(API.getSession)) : null;
    return { account, needsFirstAccount: needs_first_account };
  }

  async setUp(body: SetupRequest): Promise<Account> {
    return this.#adopt(await this.transport.send(API.setUp, { body }));
  }

  async signIn(body: SignInRequest): Promise<Account> {
    return this.#adopt(await this.transport.send(API.signIn, { body }));
  }

  async join(body: JoinRequest): Promise<Account> {
    return this.#adopt(await this.transport.send(API.join, { body }));
  }

  async resetPassword(body: ResetRequest): Promise<Account> {
    return this.#adopt(await this.transport.send(API.resetPassword, { body }));
  }

  async changePassword(body: PasswordChange): Promise<Account> {
    return this.#adopt(await this.transport.send(API.changePassword, { body }));
  }

  async signOut({ everywhere = false } = {}): Promise<void> {
    await this.transport.send(everywhere ? API.signOutEverywhere : API.signOut);
  }

  /** All that a run's page shows, whatever the state of its seal. The caller checks that. */
  review(id: string): Promise<EvidenceExport> {
    return this.transport.send(API.export, { id });
  }

  listKeys(query: PageQuery = {}): Promise<KeyPage> {
    return this.transport.send(API.listKeys, { query });
  }

  createKey(label: string): Promise<NewKey> {
    return this.transport.send(API.createKey, { body: { label } });
  }

  async revokeKey(id: string): Promise<ApiKey> {
    return (await this.transport.send(API.revokeKey, { id })).key;
  }

  listAccounts(query: PageQuery = {}): Promise<AccountPage> {
    return this.transport.send(API.listAccounts, { query });
  }

  listLinks(query: PageQuery = {}): Promise<LinkPage> {
    return this.transport.send(API.listLinks, { query });
  }

  invite(label: string): Promise<NewLink> {
    return this.transport.send(API.invite, { body: { label } });
  }

  createResetLink(accountId: string): Promise<NewLink> {
    return this.transport.send(API.createResetLink, { id: accountId, body: {} });
  }

  async cancelLink(id: string): Promise<void> {
    await this.transport.send(API.cancelLink, { id });
  }

  async study(): Promise<Study> {
    return (await this.transport.send(API.getStudy)).study;
  }

  async addParticipant(code: string): Promise<Study> {
    return (await this.transport.send(API.addParticipant, { body: { code } })).study;
  }

  async changeParticipant(id: string, body: ParticipantChange): Promise<Study> {
    return (await this.transport.send(API.changeParticipant, { id, body })).study;
  }

  async removeParticipant(id: string): Promise<Study> {
    return (await this.transport.send(API.removeParticipant, { id })).study;
  }

  #adopt({ account, csrf_token }: Session): Account {
    this.#headers["X-CSRF-Token"] = csrf_token;
    return account;
  }
}
