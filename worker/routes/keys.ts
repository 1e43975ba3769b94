import { ApiError } from "../../core/protocol/api-error.ts";
import { newApiKey } from "../../core/protocol/credentials.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { createKey, listKeys } from "../../store/keys.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { revokeKey } from "../revocation.ts";

export const keyEndpoints: Endpoint[] = [
  endpoint(ROUTES.createKey, async ({ db, caller, read }) => {
    const { body, retry } = await read();
    const created = await createKey(db, caller.accountId, body.label, newApiKey(), retry);
    if (!created) throw new ApiError("authentication_failed", "The account has just been disabled.");
    return created;
  }),

  endpoint(ROUTES.listKeys, async ({ db, caller, query }) => {
    const { rows, nextCursor } = await listKeys(db, caller.accountId, query);
    return { keys: rows, next_cursor: nextCursor };
  }),

  endpoint(ROUTES.revokeKey, async ({ c, caller, id }) => ({ key: await revokeKey(c.env, caller.accountId, id) })),
];
