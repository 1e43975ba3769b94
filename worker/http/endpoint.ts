import type { Retry } from "../../core/protocol/idempotency.ts";
import type { BodyOf, QueryOf, ReplyOf, Route } from "../../core/protocol/routes.ts";
import { connect, type Database } from "../../store/database.ts";
import type { Context } from "../env.ts";
import { authorize, type CallerFor } from "./access.ts";
import { parseBody, parseQuery, readText, rejectCredentials } from "./body.ts";
import { API_HEADERS } from "./headers.ts";
import { retryOf } from "./idempotency.ts";

export interface Endpoint {
  route: Route;
  handle(c: Context): Promise<Response>;
}

export interface Call<R extends Route> {
  c: Context;
  db: Database;
  caller: CallerFor<R["access"]>;
  /** The path's `{id}`. */
  id: string;
  query: QueryOf<R>;
  /** Reads and validates the body. It is lazy so that a handler can refuse a missing run before a bad body. */
  read(): Promise<{ body: BodyOf<R>; retry: Retry | null }>;
}

/** Serves a route: checks who may call it, validates what they sent, and types the reply. */
export function endpoint<R extends Route>(
  route: R,
  reply: (call: Call<R>) => Promise<ReplyOf<R>> | ReplyOf<R>,
): Endpoint {
  return {
    route,
    async handle(c) {
      const caller = await authorize<R["access"]>(c, route.access);
      const query = (route.query &&
        parseQuery(Object.fromEntries(new URL(c.req.url).searchParams), route.query)) as QueryOf<R>;
      const read = async () => {
        const text = await readText(c, route.maxBodyBytes);
        const body = (route.body && parseBody(text, route.body, route.fractionsIn)) as BodyOf<R>;
        if (!route.takesPassword) rejectCredentials(text);
        return { body, retry: caller && retryOf(c, caller.hash, text) };
      };
      return json(c, JSON.stringify(await reply({ c, db: connect(c.env.DB), caller, id: pathId(c), query, read })));
    },
  };
}

export function pathId(c: Context): string {
  return c.req.param("id") ?? "";
}

export function json(c: Context, text: string): Response {
  return c.body(text, 200, API_HEADERS);
}
