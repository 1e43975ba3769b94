import { z } from "zod";
import { Label, Timestamp } from "./fields.ts";

export const MIN_PASSWORD_CHARS = 12;
const MAX_PASSWORD_CHARS = 256;

export const Account = z
  .object({ id: z.string(), username: z.string(), role: z.enum(["operator", "member"]) })
  .meta({ id: "Account" });
export type Account = z.infer<typeof Account>;

export const Session = z.object({ account: Account, csrf_token: z.string() }).meta({ id: "Session" });
export type Session = z.infer<typeof Session>;

export const SignInRequest = z.strictObject({ username: Label, password: z.string().max(MAX_PASSWORD_CHARS) });
export type SignInRequest = z.infer<typeof SignInRequest>;

export const SetupRequest = z.strictObject({
  setup_secret: z.string().max(MAX_PASSWORD_CHARS),
  username: Label.regex(/\S/, "expected more than white space"),
  password: z.string().min(MIN_PASSWORD_CHARS).max(MAX_PASSWORD_CHARS),
});
export type SetupRequest = z.infer<typeof SetupRequest>;

export const ApiKey = z
  .object({ id: z.string(), label: z.string(), created_at: Timestamp, revoked_at: Timestamp.nullable() })
  .meta({ id: "ApiKey" });
export type ApiKey = z.infer<typeof ApiKey>;

export const NewKey = z.object({
  key: ApiKey,
  secret: z.string().nullable().describe("Shown this once. Null when an Idempotency-Key repeats the request."),
});
export type NewKey = z.infer<typeof NewKey>;

const ListedKey = z.object({
  ...ApiKey.shape,
  revocation_pending: z.boolean().describe("Some of its runs may not have been ended. Revoke it again."),
});
export type ListedKey = z.infer<typeof ListedKey>;

export const KeyPage = z.object({ keys: z.array(ListedKey), next_cursor: z.string().nullable() });
export type KeyPage = z.infer<typeof KeyPage>;
