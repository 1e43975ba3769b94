import { tryDiagnose } from "../../durable/try-diagnose.ts";
import { connect } from "../../migrations/database.ts";
import type { RunView } from "../../protocol/action.ts";
import { type ReplyOf, ROUTES, type Route } from "../../protocol/routes.ts";
import type { Run } from "../../protocol/run.ts";
import { actionsOf, entriesOf, type TraceEntry } from "../../protocol/trace.ts";
import { diagnose } from "../../scenarios/diagnose.ts";
import { diffRuns } from "../../scenarios/diff.ts";
import { checkReplay } from "../../scenarios/replay.ts";
import type { Context } from "../env.ts";
import { readEvidence, readIntactTrace } from "../evidence.ts";
import { type FoundRun, reachRun, requireEnded } from "../find-run.ts";
import { type Endpoint, json } from "../http/endpoint.ts";
import { ApiError } from "../http/errors.ts";
import { listNotes } from "../store/notes.ts";

export const evidenceEndpoints: Endpoint[] = [
  readEndpoint(ROUTES.getRun, async (found) => runView(found.run, await readIntactTrace(found))),

  readEndpoint(ROUTES.evidence, readEvidence),

  readEndpoint(ROUTES.diagnosis, async (found) => {
    requireEnded(found.run, "A diagnosis");
    return diagnose(found.run, await readIntactTrace(found));
  }),

  readEndpoint(ROUTES.replay, async (found) => {
    requireEnded(found.run, "A replay");
    return checkReplay(found.run, await readIntactTrace(found));
  }),

  readEndpoint(ROUTES.diff, async (found, c) => {
    const other = await reachRun(c, ROUTES.diff.access, c.req.param("other_id"));
    for (const { run } of [found, other]) requireEnded(run, "A diff");
    if (found.run.scenario.build !== other.run.scenario.build || found.run.task_id !== other.run.task_id) {
      throw new ApiError("invalid_request", "A diff needs two runs of one task, on one scenario build.");
    }
    return diffRuns({
      run: { run: found.run, trace: await readIntactTrace(found) },
      other: { run: other.run, trace: await readIntactTrace(other) },
    });
  }),

  readEndpoint(ROUTES.export, async (found, c) => {
    const { id, status } = found.run;
    const evidence = await readEvidence(found);
    const review =
      status === "active"
        ? undefined
        : {
            diagnosis: evidence.integrity.status === "verified" ? tryDiagnose(evidence.run, evidence.trace) : null,
            notes: await listNotes(connect(c.env.DB), id),
          };
    c.header("Content-Disposition", `attachment; filename="${id}.json"`);
    return { ...evidence, review };
  }),
];

function readEndpoint<R extends Route & { access: "key_or_session" | "key_token_or_session" }>(
  route: R,
  reply: (found: FoundRun, c: Context) => Promise<ReplyOf<R>>,
): Endpoint {
  return { route, handle: async (c) => json(c, JSON.stringify(await reply(await reachRun(c, route.access), c))) };
}

function runView(run: Run, trace: TraceEntry[]): RunView {
  const started = entriesOf(trace, "episode_started")[0]?.payload;
  if (!started) throw new Error("An intact trace has no first entry.");
  const history = actionsOf(trace).map(
    ({ action_sequence, inherited, actor, request, response, after_observation }) => ({
      action_sequence,
      inherited,
      actor,
      request,
      response,
      observation: after_observation,
    }),
  );
  const { briefing, reset_proof, observation: first_observation } = started;
  const observation = { ...(history.at(-1)?.observation ?? first_observation), run_status: run.status };
  return { run, briefing, reset_proof, first_observation, observation, history };
}
