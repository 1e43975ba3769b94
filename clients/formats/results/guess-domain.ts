import { domainsIn, findDomain } from "../../../scenarios/tau/builds.ts";
import type { Domain } from "../../../scenarios/tau/domain.ts";
import type { Results } from "./results.ts";

/** The domain that a file names. τ²-bench has a second name for telecom, for when the agent gets its other guide. */
export function namedDomain({ domain = "" }: Results): Domain | undefined {
  return findDomain(domain.replace(/-workflow$/, ""));
}

/** Guesses the domain by counting the uses of tools that only one domain has. */
export function guessDomain(results: Results): Domain | undefined {
  const counts = domainsIn(results.edition ?? "tau2-bench").map((domain) => ({
    domain,
    count: distinctiveCalls(domain, results).length,
  }));
  const [most] = counts.sort((a, b) => b.count - a.count);
  return most?.count ? most.domain : undefined;
}

export function distinctiveCalls(domain: Domain, { runs, tasks }: Results): { task_id: string; tool: string }[] {
  const others = domainsIn(domain.edition.name)
    .filter(({ id }) => id !== domain.id)
    .flatMap(({ tools }) => tools.map(({ name }) => name));
  const own = new Set(domain.tools.map(({ name }) => name)).difference(new Set(others));
  return [
    ...tasks(new Set(runs.map(({ task_id }) => task_id))).flatMap(({ id, actions }) =>
      actions.map(({ name }) => ({ task_id: id, tool: name })),
    ),
    ...runs.flatMap(({ task_id, tools }) => tools.map((tool) => ({ task_id, tool }))),
  ].filter(({ tool }) => own.has(tool));
}
