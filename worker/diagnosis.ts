import { decideCause } from "../core/diagnosis/decide.ts";
import type { Diagnosis } from "../core/protocol/diagnosis.ts";
import type { Database } from "../store/database.ts";
import { listOpinions } from "../store/opinions.ts";
import { readReviews } from "../store/reviews.ts";
import type { FoundRun } from "./find-run.ts";

/**
 * Adds to the rules' diagnosis what models and people have said. D1 is not asked about a run that its Durable Object
 * still has, since D1 may be down and the run has only just ended.
 */
export async function withReviews(
  db: Database,
  { run, inDurableObject }: FoundRun,
  byRules: Diagnosis,
): Promise<Diagnosis> {
  if (inDurableObject) return decideCause(byRules, { readings: [] });
  const [reviews, opinions] = await Promise.all([readReviews(db, run.id), listOpinions(db, run.id)]);
  const decided = decideCause(byRules, reviews);
  return { ...decided, findings: [...decided.findings, ...opinions] };
}
