import { spawnSync } from "node:child_process";
import { z } from "zod";
import { parseJsonObject } from "../../core/protocol/parse-json.ts";

const Login = z.object({
  loggedIn: z.boolean(),
  accounts: z.array(z.object({ id: z.string(), name: z.string() })).default([]),
});

/**
 * Says what may be wrong with the Cloudflare login, after a call has failed. wrangler cannot ask which of several
 * accounts to use while its output is captured.
 */
export function loginAdvice(chosenAccountId: string | undefined): string {
  const { stdout } = spawnSync("wrangler", ["whoami", "--json"], { encoding: "utf8" });
  const login = Login.safeParse(parseJsonObject(stdout ?? "")).data;
  if (!login) return "Check the login and the connection with npm run wrangler -- whoami, and run this again.";
  if (!login.loggedIn) return "Sign in with npm run wrangler -- login, or set CLOUDFLARE_API_TOKEN.";

  const { accounts } = login;
  const isSettled = chosenAccountId ? accounts.some(({ id }) => id === chosenAccountId) : accounts.length === 1;
  if (isSettled || accounts.length === 0)
    return "You are signed in. Check that the login may edit D1 and Workers, and run this again.";
  return [
    chosenAccountId
      ? "The chosen account is not one of this login's. Choose one of these:"
      : `The login has ${accounts.length} Cloudflare accounts. Choose the one for the lab:`,
    // A name often holds an email address, which wrangler too keeps out of CI's logs.
    ...accounts.map(
      ({ id, name }) => `  CLOUDFLARE_ACCOUNT_ID=${id} npm run deploy${process.env.CI ? "" : `  # ${name}`}`,
    ),
    "To keep the choice, set account_id at the top of wrangler.toml.",
  ].join("\n");
}
