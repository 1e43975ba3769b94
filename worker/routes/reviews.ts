import { whyNotBisectable } from "../../core/analysis/fork-places.ts";
import { checkReading } from "../../core/diagnosis/check-reading.ts";
import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { labelOf } from "../../core/diagnosis/label.ts";
import { ApiError, invalidField } from "../../core/protocol/api-error.ts";
import type { Diagnosis } from "../../core/protocol/diagnosis.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import { actionsOf, type TraceEntry } from "../../core/protocol/trace.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import type { Database } from "../../store/database.ts";
import { now } from "../../store/ids.ts";
import { loadScenario } from "../../store/load-scenario.ts";
import { deleteLabel, saveBisection, saveLabel, saveReading, settleCause } from "../../store/reviews.ts";
import { bisectionFromForks } from "../bisection.ts";
import { withReviews } from "../diagnosis.ts";
import { readIntactTrace } from "../evidence.ts";
import { type FoundRun, findRun, findRuns, requireEnded, requireStored } from "../find-run.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";

export const reviewEndpoints: Endpoint[] = [
  endpoint(ROUTES.addReading, async ({ c, db, caller, id, read }) => {
    const found = await findRun(c.env, caller, id);
    const { body } = await read();
    return review(db, found, "A reading", async (trace) => {
      if (!(await saveReading(db, id, checkReading(trace, body))))
        throw new ApiError("invalid_request", `A run holds the readings of at most ${LIMITS.opinions} models.`);
    });
  }),

  endpoint(ROUTES.addBisection, async ({ c, db, caller, id, read }) => {
    const found = await findRun(c.env, caller, id);
    const { body } = await read();
    return review(db, found, "A bisection", async (trace) => {
      const refusal = whyNotBisectable(found.run);
      if (refusal) throw new ApiError("invalid_request", refusal);
      const forks = await findRuns(c.env, caller, body.fork_ids);
      const missing = body.fork_ids.find((forkId) => !forks.some((fork) => fork.id === forkId));
      if (missing) throw invalidField("fork_ids", `There is no such run as ${missing}.`);
      await saveBisection(db, id, { ...bisectionFromForks(found.run, actionsOf(trace), forks), created_at: now() });
    });
  }),

  endpoint(ROUTES.label, async ({ c, db, caller, id, read }) => {
    const found = await findRun(c.env, caller, id);
    const { body } = await read();
    return review(db, found, "A label", async (trace, byRules) => {
      const label = labelOf(await withReviews(db, found, byRules), actionsOf(trace), body);
      await saveLabel(db, id, { ...label, author: caller.kind === "key" ? "key" : "owner", created_at: now() });
    });
  }),

  endpoint(ROUTES.removeLabel, async ({ c, db, caller, id }) =>
    review(db, await findRun(c.env, caller, id), "A label", () => deleteLabel(db, id)),
  ),
];

/** Makes one change to a run's reviews, brings its row up to date, and returns the diagnosis as it then stands. */
async function review(
  db: Database,
  found: FoundRun,
  what: string,
  change: (trace: TraceEntry[], byRules: Diagnosis) => Promise<void>,
): Promise<Diagnosis> {
  const { run } = found;
  requireEnded(run, what);
  requireStored(found);
  const trace = await readIntactTrace(found);
  const byRules = diagnose(run, trace, await loadScenario(db, REGISTRY, run));
  await change(trace, byRules);
  await settleCause(db, run.id, byRules);
  return withReviews(db, found, byRules);
}
