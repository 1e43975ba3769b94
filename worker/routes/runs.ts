import { noSuchAction } from "../../durable/command.ts";
import { startReply } from "../../durable/recorder.ts";
import { runFromRow } from "../../migrations/run-row.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { currentScenario, SCENARIOS } from "../../scenarios/registry.ts";
import { currentRun, episodeOf, findRun, requireEnded } from "../find-run.ts";
import { keyRefused } from "../http/access.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { ApiError } from "../http/errors.ts";
import { now } from "../store/ids.ts";
import { createNote } from "../store/notes.ts";
import { createRun, deleteRun, listRunRows } from "../store/runs.ts";

export const runEndpoints: Endpoint[] = [
  endpoint(ROUTES.startRun, async ({ c, db, caller, read }) => {
    const { body, retry } = await read();
    const scenario = currentScenario(body.scenario_id);
    if (!scenario) {
      const known = SCENARIOS.map(({ identity }) => identity.id).join(", ");
      throw new ApiError("invalid_request", `Unknown scenario_id. This lab has ${known}.`, { field: "scenario_id" });
    }
    let row = await createRun(db, caller, scenario, body, retry);
    if (row && row.expiresAt <= now()) {
      // The Idempotency-Key belonged to a run that has expired, so it is free again.
      await deleteRun(db, row.id);
      row = await createRun(db, caller, scenario, body, retry);
    }
    if (!row) throw keyRefused();
    await episodeOf(c.env, row.id).summary(row.id);
    return startReply(runFromRow(row));
  }),

  endpoint(ROUTES.listRuns, async ({ c, db, caller, query }) => {
    const { rows, nextCursor } = await listRunRows(db, caller, query);
    const current = await Promise.all(rows.map((row) => currentRun(c.env, caller, row)));
    const runs = current
      .filter((run) => run !== undefined)
      .filter((run) => run.status === (query.status ?? run.status));
    return { runs, next_cursor: nextCursor };
  }),

  endpoint(ROUTES.deleteRun, async ({ c, db, caller, id }) => {
    const { run } = await findRun(c.env, caller, id);
    requireEnded(run, "Deleting");
    await deleteRun(db, id);
    // An object that was still waiting to hand over now finds no row, writes nothing and erases itself.
    await episodeOf(c.env, id).settle();
    return { deleted: true as const };
  }),

  endpoint(ROUTES.addNote, async ({ c, db, caller, id, read }) => {
    const { run } = await findRun(c.env, caller, id);
    const { body, retry } = await read();
    requireEnded(run, "A review note");
    if ((body.action_sequence ?? 0) > run.action_count) throw ApiError.from(noSuchAction(run.action_count));
    const note = await createNote(db, id, caller.kind === "key" ? "key" : "owner", body, retry);
    if (!note) throw new ApiError("invalid_request", `A run holds at most ${LIMITS.notes} notes.`);
    return { note };
  }),
];
