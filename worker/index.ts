import { createApp } from "./app.ts";
import type { Env } from "./env.ts";
import { sweep } from "./upkeep/sweep.ts";

export { Episode } from "../durable/episode.ts";

/** This must match the repair trigger in wrangler.toml. The only other trigger is the hourly one for retention. */
const EVERY_MINUTE = "* * * * *";

export default {
  fetch: createApp({ logRequests: true }).fetch,
  async scheduled({ cron }, env) {
    await sweep(env, cron === EVERY_MINUTE ? "repair" : "retention");
  },
} satisfies ExportedHandler<Env>;
