import type { Conditions } from "../../core/protocol/report.ts";
import type { Run } from "../../core/protocol/run.ts";
import { LOG_SCENARIO, logName } from "../../scenarios/logs/wire.ts";

/** What a set was played on, by the name that its owner knows. */
export function scenarioName({
  scenario,
  domain,
  settings,
}: Pick<Conditions, "scenario" | "domain" | "settings">): string {
  return scenario.id === LOG_SCENARIO ? logName(settings) : (domain?.name ?? scenario.id);
}

export function scenarioNameOf(run: Run): string {
  return scenarioName({ ...run, domain: run.environment.domain });
}
