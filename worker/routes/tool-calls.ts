import { ROUTES } from "../../core/protocol/routes.ts";
import type { NextCallReply } from "../../core/protocol/tool-calls.ts";
import { isRunId } from "../../store/ids.ts";
import type { Context } from "../env.ts";
import { authorizeAndFindRun, episodeOf } from "../find-run.ts";
import { authorize, presentedHash } from "../http/access.ts";
import { parseBody } from "../http/body.ts";
import { type Endpoint, json, pathId } from "../http/endpoint.ts";
import { statedWaitMs } from "../http/idempotency.ts";
import { readRunRequest } from "./play.ts";

const route = ROUTES.nextToolCall;
const MAX_WAIT_MS = 20_000;

/** Like an action, a runner's request goes straight to the Durable Object, and costs no D1 query. */
export const toolCallEndpoint: Endpoint = { route, handle: async (c) => json(c, JSON.stringify(await reply(c))) };

async function reply(c: Context): Promise<NextCallReply> {
  const id = pathId(c);
  const hash = presentedHash(c) ?? (await authorize(c, route.access)).hash;
  const { value } = await readRunRequest(c, route, (text) => parseBody(text, route.body));
  const waitMs = Math.min(statedWaitMs(c) ?? MAX_WAIT_MS, MAX_WAIT_MS);
  const bearer = { hash, access: route.access };
  const next = isRunId(id) && (await episodeOf(c.env, id).nextToolCall(bearer, value.answer ?? null, waitMs));
  // RPC's types widen a tuple to an array.
  if (next) return next as NextCallReply;
  // Finding the run refuses a wrong key, and starts a run whose start was cut off.
  return { call: null, ended: (await authorizeAndFindRun(c, route.access)).run.status !== "active" };
}
