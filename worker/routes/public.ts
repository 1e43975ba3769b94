import { begin, observe } from "../../core/episode/progress.ts";
import type { Scenario } from "../../core/episode/scenario.ts";
import { ApiError } from "../../core/protocol/api-error.ts";
import { openApiDocument } from "../../core/protocol/openapi.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import type { ScenarioListing } from "../../core/protocol/run.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { logError } from "../../log/log.ts";
import { CANONICAL_SCENARIO, currentScenarios } from "../../scenarios/registry.ts";
import { checkSchema } from "../../store/health.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { cookieName } from "../http/session-cookie.ts";

export const publicEndpoints: Endpoint[] = [
  endpoint(ROUTES.health, async ({ c }) => {
    try {
      for (const scenario of currentScenarios()) observe(scenario, begin(scenario, scenario.defaultInputs));
      await checkSchema(c.env.DB);
    } catch (error) {
      logError("unhealthy", error, {});
      throw new ApiError("service_unavailable", "The lab is not ready. If this lasts, tell its operator.");
    }
    return { status: "ok" as const };
  }),
  endpoint(ROUTES.canonicalScenario, () => [listing(CANONICAL_SCENARIO)]),
  endpoint(ROUTES.listScenarios, () => ({ scenarios: currentScenarios().map(listing) })),
  endpoint(ROUTES.openApi, ({ c }) => openApiDocument(cookieName(c))),
];

function listing({ identity }: Scenario): ScenarioListing {
  return { ...identity, protocol_version: VERSIONS.protocol };
}
