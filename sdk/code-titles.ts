import type { Client } from "./client.ts";

/** Asks the lab for the plain words of each cause and finding. A scope with no set is all the runs that the caller sees. */
export async function fetchCodeTitles(
  client: Pick<Client, "listRunFilters">,
  scopes: { trial_set_id?: string }[],
): Promise<Map<string, string>> {
  const filters = await Promise.all(scopes.map((scope) => client.listRunFilters(scope)));
  const choices = filters.flatMap(({ cause, finding }) => [...cause, ...finding]);
  return new Map(choices.map(({ value, title }) => [value, title]));
}
