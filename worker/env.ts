import type { Context as HonoContext } from "hono";
import type { Episode } from "../durable/episode.ts";
import type { OfferSettings } from "../models/offer.ts";
import type { QuotaSettings } from "./quotas.ts";

export interface Env extends OfferSettings, QuotaSettings {
  DB: D1Database;
  EPISODES: DurableObjectNamespace<Episode>;
  REQUEST_RATE?: RateLimit;
  SIGN_IN_RATE?: RateLimit;
  /** Only a local lab has this. It answers with what is wrong with the disk, or with no text. */
  DISK?: Fetcher;
  /** Only a local lab has this. It is the JSON text of a `LocalLabInfo`. */
  LOCAL_LAB_INFO?: string;
  /** Lets the operator create the first account. */
  SETUP_SECRET?: string;
}

export type Context = HonoContext<{ Bindings: Env }>;
