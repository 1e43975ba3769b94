import pRetry from "p-retry";
import { Episode as DeployedEpisode } from "../../durable/episode.ts";
import { checkSchema } from "../../store/health.ts";
import { createApp } from "../app.ts";
import { OWNERS_VIEW } from "../env.ts";
import { isFromCommand, type LocalEnv, localRoutes, noteActivity } from "./routes.ts";

// The entry point of `tavernbench serve`. wrangler deploys ../index.ts, which imports nothing from this folder, so no
// setting can turn a sign-in link on in a deployed Worker.

export class Episode extends DeployedEpisode {
  /** The local lab applies its migrations once workerd is up, and an overdue alarm fires at that very moment. */
  override async alarm(): Promise<void> {
    await pRetry(() => checkSchema(this.env.DB), { retries: 300, minTimeout: 100, factor: 1 });
    await super.alarm();
  }
}

const app = createApp({ logRequests: false });

export default {
  async fetch(request, env, ctx) {
    if (new URL(request.url).pathname.startsWith("/local/")) return localRoutes.fetch(request, env, ctx);
    noteActivity();
    const response = await app.fetch(request, isFromCommand(request, env) ? { ...env, [OWNERS_VIEW]: true } : env, ctx);
    // Miniflare would compress each reply as Cloudflare does, which on loopback only costs both sides time.
    response.headers.set("Content-Encoding", "identity");
    return response;
  },
} satisfies ExportedHandler<LocalEnv>;
