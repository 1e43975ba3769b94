import { z } from "zod";
import { Label, Name, Timestamp } from "./fields.ts";

export const MIN_PASSWORD_CHARS = 12;
const MAX_PASSWORD_CHARS = 256;

export const Account = z
  .object({
    id: z.string(),
    username: z.string(),
    role: z.enum(["operator", "member"]),
    has_password: z.boolean().describe("False for a local lab's owner, who signs in by link."),
    created_at: Timestamp,
    disabled_at: Timestamp.nullable(),
  })
  .meta({ id: "Account" });
export type Account = z.infer<typeof Account>;

export const Session = z.object({ account: Account, csrf_token: z.string() }).meta({ id: "Session" });
export type Session = z.infer<typeof Session>;

const Secret = z.string().max(MAX_PASSWORD_CHARS);
const NewPassword = Secret.min(MIN_PASSWORD_CHARS);

export const SignInRequest = z.strictObject({ username: Label, password: Secret });
export type SignInRequest = z.infer<typeof SignInRequest>;

export const SetupRequest = z.strictObject({ setup_secret: Secret, username: Name, password: NewPassword });
export type SetupRequest = z.infer<typeof SetupRequest>;

export const JoinRequest = z.strictObject({ secret: Secret, username: Name, password: NewPassword });
export type JoinRequest = z.infer<typeof JoinRequest>;

export const ResetRequest = z.strictObject({ secret: Secret, password: NewPassword });
export type ResetRequest = z.infer<typeof ResetRequest>;

export const PasswordChange = z.strictObject({
  current_password: Secret.optional().describe("Required, unless the account has none."),
  password: NewPassword,
});
export type PasswordChange = z.infer<typeof PasswordChange>;

export const AccountChange = z.strictObject({ disabled: z.boolean() });

export const AccountPage = z.object({ accounts: z.array(Account), next_cursor: z.string().nullable() });
export type AccountPage = z.infer<typeof AccountPage>;

export const LINK_HOURS = { invitation: 7 * 24, password_reset: 24 } as const;

export const AccessLink = z
  .object({
    id: z.string(),
    kind: z.enum(["invitation", "password_reset"]),
    label: z.string().describe("For a password reset, the account's username."),
    created_at: Timestamp,
    expires_at: Timestamp,
  })
  .meta({ id: "AccessLink" });
export type AccessLink = z.infer<typeof AccessLink>;

const ShownOnce = z.string().nullable().describe("Shown this once. Null when an Idempotency-Key repeats the request.");

export const NewLink = z.object({ link: AccessLink, secret: ShownOnce });
export type NewLink = z.infer<typeof NewLink>;

export const LinkPage = z.object({ links: z.array(AccessLink), next_cursor: z.string().nullable() });
export type LinkPage = z.infer<typeof LinkPage>;

export const ApiKey = z
  .object({
    id: z.string(),
    label: z.string(),
    is_login: z.boolean().describe("A login also sees what the account's other keys have run."),
    created_at: Timestamp,
    revoked_at: Timestamp.nullable(),
  })
  .meta({ id: "ApiKey" });
export type ApiKey = z.infer<typeof ApiKey>;

export const NewKey = z.object({ key: ApiKey, secret: ShownOnce });
export type NewKey = z.infer<typeof NewKey>;

const ListedKey = z.object({
  ...ApiKey.shape,
  revocation_pending: z.boolean().describe("Some of its runs may not have been ended. Revoke it again."),
});
export type ListedKey = z.infer<typeof ListedKey>;

export const KeyPage = z.object({ keys: z.array(ListedKey), next_cursor: z.string().nullable() });
export type KeyPage = z.infer<typeof KeyPage>;
