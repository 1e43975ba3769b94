import type { ApiKey } from "../core/protocol/account.ts";
import { ApiError } from "../core/protocol/api-error.ts";
import { logError } from "../log/log.ts";
import { connect } from "../store/database.ts";
import { markRevoked } from "../store/keys.ts";
import { revokedRunIds } from "../store/revocation.ts";
import type { Env } from "./env.ts";
import { forEachEpisode } from "./find-run.ts";

export async function revokeKey(env: Env, accountId: string, id: string): Promise<ApiKey> {
  const key = await markRevoked(connect(env.DB), accountId, id);
  if (!key) throw new ApiError("key_not_found", "This account has no such key. GET /api/v1/keys lists them.");
  await endRevokedRuns(env, accountId);
  return key;
}

/** An action never asks D1, so a revocation is done only when every object that knows the key has been told. */
export async function endRevokedRuns(env: Env, accountId: string): Promise<void> {
  const runIds = await revokedRunIds(connect(env.DB), accountId);
  await forEachEpisode(env, runIds, (episode, runId) => episode.revokeKey(runId));
}

/**
 * For a request that cannot be sent again, because it has used up its link, its session or its password. It succeeds
 * even if an object cannot be told, and the repair sweep then ends that run.
 */
export async function tryEndRevokedRuns(env: Env, accountId: string): Promise<void> {
  await endRevokedRuns(env, accountId).catch((error: unknown) => logError("revocation_failed", error, {}));
}
