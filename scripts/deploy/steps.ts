import { setTimeout as sleep } from "node:timers/promises";
import { randomHex } from "../../core/protocol/digest.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { USER_AGENT } from "../../sdk/client.ts";
import { Transport } from "../../sdk/transport.ts";

/** What a deploy asks of Cloudflare. */
export interface Platform {
  hasDatabase(): Promise<boolean>;
  migrate(): Promise<void>;
  /** Gives the lab's origin, if it has one that wrangler knows. */
  upload(): Promise<string | undefined>;
  putSecret(name: string, value: string): Promise<void>;
}

export class DeployError extends Error {}

export interface DeployOptions {
  /** In place of the origin that the upload gives. */
  host?: string;
  /** A new address can take a while to answer. */
  healthWaitMs?: number;
}

/** Safe to run again after any step has failed. Returns what to tell the operator. */
export async function deploy(
  platform: Platform,
  { host, healthWaitMs = 120_000 }: DeployOptions = {},
): Promise<string> {
  // Migrations only add, so the old code runs on the new schema. A first upload is what creates the database.
  const upgrade = await platform.hasDatabase();
  if (upgrade) await platform.migrate();
  const uploadedTo = await platform.upload();
  if (!upgrade) await platform.migrate();

  const origin = host ?? uploadedTo;
  if (!origin)
    throw new DeployError("The Worker is deployed, but wrangler named no address. Run this again with --host URL.");
  const lab = new Transport(origin, { "User-Agent": USER_AGENT }, { retries: 0 });
  await awaitHealth(lab, Date.now() + healthWaitMs);
  if (!(await lab.send(ROUTES.getSetup)).needs_first_account) return `${origin} is up to date and healthy.`;

  // A secret cannot be read back, so a new one is made for as long as there is no account.
  const secret = randomHex(24);
  await platform.putSecret("SETUP_SECRET", secret);
  return [
    `${origin} is healthy. Create the operator's account with this link, which works until there is one:`,
    `  ${origin}/setup#${secret}`,
    "Then create a key under Account, paste its two lines into a terminal, and try the lab:",
    "  npx tavernbench concierge --config-label first-deploy --export evidence.json",
  ].join("\n\n");
}

async function awaitHealth(lab: Transport, deadlineMs: number): Promise<void> {
  for (;;) {
    const error = await lab.send(ROUTES.health).then(
      () => null,
      (reason: Error) => reason,
    );
    if (!error) return;
    if (Date.now() >= deadlineMs)
      throw new DeployError(
        `The Worker is deployed, but ${lab.origin}/health fails: ${error.message} Its log says why: npm run wrangler -- tail`,
      );
    await sleep(2000);
  }
}
