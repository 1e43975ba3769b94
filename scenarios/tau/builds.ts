import type { Build } from "../../core/episode/build.ts";
import type { ScenarioIdentity } from "../../core/protocol/run.ts";
import { airline } from "./airline/index.ts";
import { secondAirline } from "./airline/second-edition.ts";
import type { Domain, SampledDomain } from "./domain.ts";
import { THOUGHTS_TOO } from "./editions/hearing.ts";
import { retail } from "./retail/index.ts";
import { secondRetail } from "./retail/second-edition.ts";
import { identityOf, serviceBuild } from "./scenario.ts";
import { telecom } from "./telecom/index.ts";
import { type DatasetContent, type EditionName, OWN_SCENARIO } from "./wire.ts";

const FIRST_RULES = { "tau-bench": 1, "tau2-bench": "tau2-1" };

/** A domain as release 0.1.0 played it, when an answer in a private thought counted as given. */
function firstBuildOf(domain: Domain): Domain {
  const edition = { ...domain.edition, rulesVersion: FIRST_RULES[domain.edition.name], hearing: THOUGHTS_TOO };
  return { ...domain, edition };
}

const UPSTREAM_DOMAINS = [retail, airline, telecom, secondRetail, secondAirline];

/** Every version of every domain, oldest first. Each is one build. */
const VERSIONS: readonly Domain[] = [...UPSTREAM_DOMAINS.map(firstBuildOf), ...UPSTREAM_DOMAINS];

export const TAU_BUILDS: readonly Build[] = VERSIONS.map(serviceBuild);

/** The latest version of each domain that has built-in data. */
export const DOMAINS: readonly SampledDomain[] = latestOfEach(
  VERSIONS.filter((domain): domain is SampledDomain => "sample" in domain),
);

export function findDomain(id: string): SampledDomain | undefined {
  return DOMAINS.find((domain) => domain.id === id);
}

/** The latest version of each domain that an edition has. */
export function domainsIn(edition: EditionName): Domain[] {
  return latestOfEach(VERSIONS.filter((domain) => domain.edition.name === edition));
}

/** Finds the version of a domain that a new run on this data set is played by. */
export function domainFor({
  scenario_id,
  edition,
}: Pick<DatasetContent, "scenario_id" | "edition">): Domain | undefined {
  return domainsIn(edition).find(({ id }) => id === scenario_id);
}

/** Finds the version of a domain that a stored run was played by. */
export function domainOf({ build }: ScenarioIdentity): Domain | undefined {
  return VERSIONS.find((domain) => identityOf(domain).build === build);
}

export function explainAbsence(scenarioId: string): string | undefined {
  if (/banking|solo|voice/.test(scenarioId)) return "τ²-bench's banking domain, solo mode and voice are out of scope.";
  if (scenarioId === OWN_SCENARIO) return "A team's own domain needs its data set. See tavernbench run --domain.";
  if (scenarioId === "telecom-workflow") return "That is telecom, on a data set added with --telecom-policy workflow.";
  return undefined;
}

function latestOfEach<Version extends Domain>(versions: Version[]): Version[] {
  return [...new Map(versions.map((domain) => [domain.id, domain])).values()];
}
