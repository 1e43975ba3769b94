import { LIMITS } from "../../core/protocol/limits.ts";
import type { TrialSet, TrialSetQuery } from "../../core/protocol/trial-set.ts";
import type { Client } from "../../sdk/client.ts";

/** Yields trial sets, newest first, and asks for each page only when it is needed. */
export async function* allSets(client: Client, query: Pick<TrialSetQuery, "made_by"> = {}): AsyncGenerator<TrialSet> {
  let cursor: string | undefined;
  do {
    const page = await client.listTrialSets({ ...query, limit: LIMITS.pageSize, cursor });
    yield* page.trial_sets;
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
}
