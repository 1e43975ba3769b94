import type { ReportedSet } from "../core/protocol/report.ts";
import type { Client } from "./client.ts";

/** Asks the lab for the plain words of each cause and finding in these sets, or else in all that the caller sees. */
export async function fetchCodeTitles(
  client: Pick<Client, "listRunFilters">,
  sets?: ReportedSet[],
): Promise<Map<string, string>> {
  const scopes = sets?.map(({ trial_set }) => ({ trial_set_id: trial_set.id })) ?? [{}];
  const filters = await Promise.all(scopes.map((scope) => client.listRunFilters(scope)));
  const choices = filters.flatMap(({ cause, finding }) => [...cause, ...finding]);
  return new Map(choices.map(({ value, title }) => [value, title]));
}
