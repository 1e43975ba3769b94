import type { Context as HonoContext } from "hono";
import type { Episode } from "../durable/episode.ts";
import type { OfferSettings } from "../models/offer.ts";

export interface Env extends OfferSettings {
  DB: D1Database;
  EPISODES: DurableObjectNamespace<Episode>;
  /** Lets the operator create the first account. */
  SETUP_SECRET?: string;
}

export type Context = HonoContext<{ Bindings: Env }>;
