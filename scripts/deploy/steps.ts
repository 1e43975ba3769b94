import { setTimeout as sleep } from "node:timers/promises";
import { randomHex } from "../../core/protocol/digest.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { USER_AGENT } from "../../sdk/client.ts";
import { Transport } from "../../sdk/transport.ts";

/** The Cloudflare operations that a deploy needs. */
export interface Platform {
  /** Tells whether the lab's D1 database exists yet. */
  hasDatabase(): Promise<boolean>;
  /** Applies the migrations that the database does not have yet. */
  migrate(): Promise<void>;
  /** Deploys the Worker, and returns the lab's origin if wrangler reports one. */
  upload(): Promise<string | undefined>;
  /** Sets a secret of the Worker, replacing any earlier value. */
  putSecret(name: string, value: string): Promise<void>;
}

const OLD_OBJECTS_NOTE = "Runs that are active now may stay on the old code for up to five minutes.";
const INTEGRITY_CHECK_NOTE =
  "Cloudflare's Browser Integrity Check can turn away the first Python client, with a 403 and error 1010. If anyone uses that client, see docs/operations.md.";

export class DeployError extends Error {}

export interface DeployOptions {
  /** The lab's origin. It overrides the one that the upload reports. */
  host?: string;
  /** How long to wait for the health check to pass, since a new address can take a while to answer. */
  healthWaitMs?: number;
}

/** Deploys or upgrades the lab, and returns a message for the operator. It is safe to run again after a failure. */
export async function deploy(
  platform: Platform,
  { host, healthWaitMs = 120_000 }: DeployOptions = {},
): Promise<string> {
  // An upgrade migrates first, which is safe because migrations only add to the schema. A first deploy migrates last,
  // because the upload is what creates the database.
  const isUpgrade = await platform.hasDatabase();
  if (isUpgrade) await platform.migrate();
  const uploadedTo = await platform.upload();
  if (!isUpgrade) await platform.migrate();

  const origin = host ?? uploadedTo;
  if (!origin)
    throw new DeployError("The Worker is deployed, but wrangler named no address. Run this again with --host URL.");
  const lab = new Transport(origin, { "User-Agent": USER_AGENT }, { retries: 0 });
  await awaitHealth(lab, Date.now() + healthWaitMs);
  const notes = isUpgrade ? [OLD_OBJECTS_NOTE, INTEGRITY_CHECK_NOTE] : [INTEGRITY_CHECK_NOTE];
  if (!(await lab.send(ROUTES.getSetup)).needs_first_account)
    return [`${origin} is up to date and healthy.`, ...notes].join("\n\n");

  // Cloudflare never reveals a stored secret, so each deploy makes a new one until the first account exists.
  const secret = randomHex(24);
  await platform.putSecret("SETUP_SECRET", secret);
  return [
    `${origin} is healthy. Create the operator's account with this link, which works until there is one:`,
    `  ${origin}/setup#${secret}`,
    "Then create a key under Account, paste its two lines into a terminal, and try the lab:",
    "  npx tavernbench concierge --config-label first-deploy --export evidence.json",
    ...notes,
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
