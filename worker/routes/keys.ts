import { ApiError } from "../../core/protocol/api-error.ts";
import { newApiKey } from "../../core/protocol/credentials.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { createKey, listKeys, markRevoked } from "../../store/keys.ts";
import { activeRunIds } from "../../store/runs.ts";
import { forEachEpisode } from "../find-run.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";

export const keyEndpoints: Endpoint[] = [
  endpoint(ROUTES.createKey, async ({ db, caller, read }) => {
    const { body, retry } = await read();
    const created = await createKey(db, caller.accountId, body.label, newApiKey(), retry);
    if (!created) throw new Error("A random key was already taken.");
    return created;
  }),

  endpoint(ROUTES.listKeys, async ({ db, caller, query }) => {
    const { rows, nextCursor } = await listKeys(db, caller.accountId, query);
    return { keys: rows, next_cursor: nextCursor };
  }),

  // An action never asks D1, so the revocation is done only when every object that knows the key has been told.
  endpoint(ROUTES.revokeKey, async ({ c, db, caller, id }) => {
    const key = await markRevoked(db, caller.accountId, id);
    if (!key) throw new ApiError("key_not_found", "This account has no such key. GET /api/v1/keys lists them.");
    await forEachEpisode(c.env, await activeRunIds(db, key.id), (episode, runId) => episode.revokeKey(runId));
    return { key };
  }),
];
