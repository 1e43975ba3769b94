import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { diffRuns } from "../../core/episode/diff.ts";
import { checkReplay } from "../../core/episode/replay.ts";
import type { Scenario } from "../../core/episode/scenario.ts";
import type { RunView } from "../../core/protocol/action.ts";
import { ApiError } from "../../core/protocol/api-error.ts";
import { briefingWith } from "../../core/protocol/instructions.ts";
import type { JsonObject } from "../../core/protocol/json.ts";
import { type ReplyOf, ROUTES, type Route } from "../../core/protocol/routes.ts";
import type { Run } from "../../core/protocol/run.ts";
import { actionsOf, entriesOf, type TraceEntry } from "../../core/protocol/trace.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { connect } from "../../store/database.ts";
import { loadScenario } from "../../store/load-scenario.ts";
import { listNotes } from "../../store/notes.ts";
import { tryDiagnose } from "../../store/run-summary.ts";
import { withReviews } from "../diagnosis.ts";
import type { Context } from "../env.ts";
import { hidesUser, isUserCall, readIntactTrace, readShownEvidence } from "../evidence.ts";
import { authorizeAndFindRun, type FoundRun, requireEnded } from "../find-run.ts";
import { presentedHash } from "../http/access.ts";
import { type Endpoint, json } from "../http/endpoint.ts";

export const evidenceEndpoints: Endpoint[] = [
  readEndpoint(ROUTES.getRun, readRunView),

  readEndpoint(ROUTES.evidence, readShownEvidence),

  readEndpoint(ROUTES.diagnosis, async (found, c) => {
    requireEnded(found.run, "A diagnosis");
    const byRules = diagnose(found.run, await readIntactTrace(found), await scenarioOf(c, found));
    return withReviews(connect(c.env.DB), found, byRules);
  }),

  readEndpoint(ROUTES.replay, async (found, c) => {
    requireEnded(found.run, "A replay");
    return checkReplay(found.run, await readIntactTrace(found), await scenarioOf(c, found));
  }),

  readEndpoint(ROUTES.diff, async (found, c) => {
    const other = await authorizeAndFindRun(c, ROUTES.diff.access, c.req.param("other_id"));
    for (const { run } of [found, other]) requireEnded(run, "A diff");
    if (taskOf(found.run) !== taskOf(other.run)) {
      throw new ApiError("invalid_request", "A diff needs two runs of one task, on one scenario build and data set.");
    }
    return diffRuns(
      {
        run: { run: found.run, trace: await readIntactTrace(found) },
        other: { run: other.run, trace: await readIntactTrace(other) },
      },
      await scenarioOf(c, found),
      diagnose,
    );
  }),

  readEndpoint(ROUTES.export, async (found, c) => {
    const { id, status } = found.run;
    const evidence = await readShownEvidence(found);
    const diagnosis =
      evidence.integrity.status === "verified" && tryDiagnose(await scenarioOf(c, found), evidence.run, evidence.trace);
    const review =
      status === "active"
        ? undefined
        : {
            diagnosis: diagnosis ? await withReviews(connect(c.env.DB), found, diagnosis) : null,
            notes: await listNotes(connect(c.env.DB), id),
          };
    c.header("Content-Disposition", `attachment; filename="${id}.json"`);
    return { ...evidence, review };
  }),
];

/** The run as this caller may see it. Only the holder of its token reads the added instructions. */
export async function readRunView(found: FoundRun, c: Context): Promise<RunView> {
  const view = runView(found.run, await readIntactTrace(found));
  const { token } = found;
  const added = token?.instructions && token.hash === presentedHash(c) ? token.instructions : undefined;
  return { ...view, briefing: briefingWith(view.briefing, added) };
}

function scenarioOf(c: Context, { run }: FoundRun): Promise<Scenario> {
  return loadScenario(connect(c.env.DB), REGISTRY, run);
}

function taskOf({ scenario, deterministic_inputs: { dataset, split, task_id } }: Run): string {
  return JSON.stringify([scenario.build, dataset, split, task_id]);
}

function readEndpoint<R extends Route & { access: "key_or_session" | "key_token_or_session" }>(
  route: R,
  reply: (found: FoundRun, c: Context) => Promise<ReplyOf<R>>,
): Endpoint {
  return {
    route,
    handle: async (c) => json(c, JSON.stringify(await reply(await authorizeAndFindRun(c, route.access), c))),
  };
}

function runView(run: Run, trace: TraceEntry[]): RunView {
  const started = entriesOf(trace, "episode_started")[0]?.payload;
  if (!started) throw new Error("An intact trace has no first entry.");
  const actions = actionsOf(trace);
  const history = actions
    .filter((action) => !(hidesUser(run) && isUserCall(action)))
    .map(({ action_sequence, inherited, actor, request, response, after_observation }) => ({
      action_sequence,
      inherited,
      actor,
      request: actor === "user" ? withoutReasoning(request) : request,
      response,
      observation: after_observation,
    }));
  const { briefing, reset_proof, observation: first_observation } = started;
  const observation = { ...(actions.at(-1)?.after_observation ?? first_observation), run_status: run.status };
  return { run, briefing, reset_proof, first_observation, observation, history };
}

/** The run view is meant for the agent, so it omits the user's reasoning even after the run has ended. */
function withoutReasoning({ reasoning: _private, ...request }: JsonObject): JsonObject {
  return request;
}
