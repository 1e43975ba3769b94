import { noSuchAction } from "../../core/episode/command.ts";
import { ApiError } from "../../core/protocol/api-error.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { runMcpUrl } from "../../core/protocol/routes/runs.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import type { Run } from "../../core/protocol/run.ts";
import { isHalfDeleted, markDeleted } from "../../store/deletion.ts";
import { createNote, deleteNote } from "../../store/notes.ts";
import { saveOpinion } from "../../store/opinions.ts";
import { storeToken } from "../../store/tokens.ts";
import { requireOwnKey } from "../../store/visible.ts";
import { purgeRuns } from "../delete-runs.ts";
import { episodeOf, findRun, requireEnded } from "../find-run.ts";
import { presentedSecret } from "../http/access.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { runToken } from "../secrets.ts";

export const runEndpoints: Endpoint[] = [
  endpoint(ROUTES.createToken, async ({ c, db, caller, id, read }) => {
    await findRun(c.env, caller, id);
    await requireOwnKey(db, caller, "run", id);
    const { instructions } = (await read()).body;
    const token = runToken(String(presentedSecret(c)), id);
    // The Durable Object is told first, so that D1 never knows a token that the active run would refuse.
    await episodeOf(c.env, id).admitToken(sha256Hex(token), instructions ?? undefined);
    await storeToken(db, id, sha256Hex(token));
    return { token, mcp_url: runMcpUrl(new URL(c.req.url).origin, id) };
  }),

  endpoint(ROUTES.deleteRun, async ({ c, db, caller, id }) => {
    await requireOwnKey(db, caller, "run", id);
    if (!(await isHalfDeleted(db, caller, "run", id))) requireDeletable((await findRun(c.env, caller, id)).run);
    await purgeRuns(c.env, await markDeleted(db, "run", id));
    return { deleted: true as const };
  }),

  endpoint(ROUTES.addNote, async ({ c, db, caller, id, read }) => {
    const { run } = await findRun(c.env, caller, id);
    const { body, retry } = await read();
    requireEnded(run, "A review note");
    requireAction(run, body.action_sequence);
    const note = await createNote(db, id, caller.kind === "key" ? "key" : "owner", body, retry);
    if (!note) throw new ApiError("invalid_request", `A run holds at most ${LIMITS.notes} notes.`);
    return { note };
  }),

  endpoint(ROUTES.deleteNote, async ({ c, db, caller, id }) => {
    await findRun(c.env, caller, id);
    if (await deleteNote(db, id, String(c.req.param("note_id")), caller.kind === "key" ? "key" : undefined))
      return { deleted: true as const };
    throw new ApiError("note_not_found", "The run has no such note. A key cannot take back the owner's.");
  }),

  endpoint(ROUTES.addOpinion, async ({ c, db, caller, id, read }) => {
    const { run } = await findRun(c.env, caller, id);
    const { body } = await read();
    requireEnded(run, "An opinion");
    requireAction(run, body.action_sequence);
    const finding = await saveOpinion(db, id, body);
    if (!finding)
      throw new ApiError("invalid_request", `A run holds the opinions of at most ${LIMITS.opinions} models.`);
    return { finding };
  }),
];

function requireAction({ action_count }: Run, sequence: number | null | undefined): void {
  if ((sequence ?? 0) > action_count) throw ApiError.from(noSuchAction(action_count));
}

function requireDeletable(run: Run): void {
  requireEnded(run, "Deleting");
  if (!run.trial_set_id) return;
  const message = `Deleting one trial would change a score. Delete its whole set, ${run.trial_set_id}.`;
  throw new ApiError("run_in_trial_set", message, { trial_set_id: run.trial_set_id });
}
