import { z } from "zod";
import { ApiKey } from "./account.ts";
import { Label, Name, Sha256, Timestamp } from "./fields.ts";

export const LOGIN_CODE_MINUTES = 10;
/** Where the site asks for a code. The code is typed and is no part of the link, so that no link approves in one click. */
export const LOGIN_PATH = "/login";

export const LoginStart = z.strictObject({
  label: Name.describe("What is asking, such as a machine's name."),
  key_sha256: Sha256.describe("Of a new random API key, which the caller keeps. Approval makes that key a login."),
});
export type LoginStart = z.infer<typeof LoginStart>;

export const StartedLogin = z.object({
  id: z.string(),
  code: z.string().describe("For the owner to type on the site."),
  expires_at: Timestamp,
});
export type StartedLogin = z.infer<typeof StartedLogin>;

export const LoginProgress = z.object({ status: z.enum(["pending", "approved", "denied", "expired"]) });
export type LoginProgress = z.infer<typeof LoginProgress>;

export const LoginCode = z.strictObject({ code: Label.describe("Letter case, spaces and hyphens are ignored.") });
export const LoginDecision = z.strictObject({ ...LoginCode.shape, approve: z.boolean() });

export const LoginRequest = z.object({
  code: z.string(),
  label: z.string().describe("The asker's own words, which the lab cannot check."),
  address: z.string().describe("The network address that asked."),
  same_address: z.boolean().describe("Whether this browser has that address too."),
  created_at: Timestamp,
});
export type LoginRequest = z.infer<typeof LoginRequest>;

export const Login = z.object({ username: z.string(), key: ApiKey });
export type Login = z.infer<typeof Login>;
