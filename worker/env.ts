import type { Context as HonoContext } from "hono";
import type { Episode } from "../durable/episode.ts";
import type { OfferSettings } from "../models/offer.ts";
import type { QuotaSettings } from "./quotas.ts";

/** It is a symbol, so that no setting of a deployed Worker can stand for it. */
export const OWNERS_VIEW: unique symbol = Symbol("the owner's view");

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
  /** A local lab sets this for a request from its own command, whose key then sees all of the account's runs. */
  [OWNERS_VIEW]?: true;
}

export type Context = HonoContext<{ Bindings: Env }>;
