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
import type { LocalLabInfo } from "../core/protocol/local-lab.ts";
import type { LoginRequest } from "../core/protocol/login.ts";
import type { ParticipantChange, Study } from "../core/protocol/study.ts";
import { TypedError } from "./errors.ts";
import { ReviewClient } from "./review-client.ts";
import { SessionTransport } from "./session-transport.ts";
import type { TransportOptions } from "./transport.ts";
import { API, type EvidenceExport } from "./wire.ts";

export interface Visitor {
  /** The signed-in account, or null when nobody is signed in. */
  account: Account | null;
  /** True until the operator's account has been created. */
  needsFirstAccount: boolean;
  /** How to reach the lab from a shell, or null if it is not one that the command started. */
  local: LocalLabInfo | null;
}

/**
 * The site's client, which uses a session instead of an API key. The browser holds the session cookie, and this class
 * holds the CSRF token.
 */
export class OwnerClient extends ReviewClient {
  readonly #session: SessionTransport;

  constructor(origin: string, options: TransportOptions = {}) {
    const session = new SessionTransport(origin, options);
    super(session);
    this.#session = session;
  }

  /** Tells who is signed in. It fetches the session only if one exists, because browsers log a 401 as an error. */
  async visitor(): Promise<Visitor> {
    const { signed_in, needs_first_account, local = null } = await this.transport.send(API.getSetup);
    const account = signed_in ? this.#session.adopt(await this.transport.send(API.getSession)) : null;
    return { account, needsFirstAccount: needs_first_account, local };
  }

  /** Creates the operator's account with the lab's setup secret, and signs in. */
  setUp(body: SetupRequest): Promise<Account> {
    return this.#createAccount(this.transport.send(API.setUp, { body }), body);
  }

  async signIn(body: SignInRequest): Promise<Account> {
    return this.#session.adopt(await this.transport.send(API.signIn, { body }));
  }

  /** Creates an account with an invitation's secret, and signs in. */
  join(body: JoinRequest): Promise<Account> {
    return this.#createAccount(this.transport.send(API.join, { body }), body);
  }

  /** Sets a password with a reset link's secret, and signs in. */
  async resetPassword(body: ResetRequest): Promise<Account> {
    return this.#session.adopt(await this.transport.send(API.resetPassword, { body }));
  }

  /** Changes the password, and ends the account's logins and other sessions. */
  async changePassword(body: PasswordChange): Promise<Account> {
    const change = (current_password?: string) =>
      this.transport.send(API.changePassword, { body: { ...body, current_password } });
    return this.#session.adopt(await recovering(change(body.current_password), () => change(body.password)));
  }

  /** Ends this session, or with `everywhere` all of the account's sessions and logins. */
  async signOut({ everywhere = false } = {}): Promise<void> {
    await this.transport.send(everywhere ? API.signOutEverywhere : API.signOut);
  }

  /** Returns a run's evidence and review. Unlike `export`, it leaves checking the seal to the caller. */
  review(id: string): Promise<EvidenceExport> {
    return this.transport.send(API.export, { id });
  }

  listKeys(query: PageQuery = {}): Promise<KeyPage> {
    return this.transport.send(API.listKeys, { query });
  }

  /** Creates an API key. Its secret cannot be read again after this reply. */
  createKey(label: string): Promise<NewKey> {
    return this.transport.send(API.createKey, { body: { label } });
  }

  /** Revokes a key, and ends its active runs unscored. */
  async revokeKey(id: string): Promise<ApiKey> {
    return (await this.transport.send(API.revokeKey, { id })).key;
  }

  /** Tells what is asking for a login with the code that `tavernbench login` shows. */
  findLoginRequest(code: string): Promise<LoginRequest> {
    return this.transport.send(API.findLoginRequest, { body: { code } });
  }

  /** Approves or denies a request for a login, which uses up its code. */
  async decideLogin(code: string, approve: boolean): Promise<void> {
    await this.transport.send(API.decideLogin, { body: { code, approve } });
  }

  /** Disables another account, or enables it again. Only the operator may call it. */
  async setDisabled(id: string, disabled: boolean): Promise<Account> {
    return (await this.transport.send(API.changeAccount, { id, body: { disabled } })).account;
  }

  /** Returns one page of the lab's accounts, newest first. Only the operator may call it. */
  listAccounts(query: PageQuery = {}): Promise<AccountPage> {
    return this.transport.send(API.listAccounts, { query });
  }

  /** Returns one page of the invitations and reset links that are still usable. Only the operator may call it. */
  listLinks(query: PageQuery = {}): Promise<LinkPage> {
    return this.transport.send(API.listLinks, { query });
  }

  /** Creates a link that lets one person create an account. Only the operator may call it. */
  invite(label: string): Promise<NewLink> {
    return this.transport.send(API.invite, { body: { label } });
  }

  /** Creates a link that sets an account's password. Only the operator may call it. */
  createResetLink(accountId: string): Promise<NewLink> {
    return this.transport.send(API.createResetLink, { id: accountId, body: {} });
  }

  /** Cancels an invitation or a reset link. Only the operator may call it. */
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

  /** Removes a participant from the study. A member of the cohort cannot be removed. */
  async removeParticipant(id: string): Promise<Study> {
    return (await this.transport.send(API.removeParticipant, { id })).study;
  }

  /** Makes an account. If the reply was lost and the account exists, its new password signs in. */
  async #createAccount(sent: Promise<Session>, { username, password }: SignInRequest): Promise<Account> {
    return this.#session.adopt(
      await recovering(sent, () => this.transport.send(API.signIn, { body: { username, password } })),
    );
  }
}

/** When a retry is refused and the first attempt may have been applied, `confirm` succeeds only if it was. */
async function recovering(sent: Promise<Session>, confirm: () => Promise<Session>): Promise<Session> {
  try {
    return await sent;
  } catch (error) {
    if (!(error instanceof TypedError && error.mayHaveApplied)) throw error;
    return confirm().catch(() => Promise.reject(error));
  }
}
