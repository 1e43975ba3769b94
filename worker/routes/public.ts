import { begin, observe } from "../../core/episode/progress.ts";
import { ApiError } from "../../core/protocol/api-error.ts";
import { openApiDocument } from "../../core/protocol/openapi.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import type { ScenarioListing } from "../../core/protocol/run.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { logError } from "../../log/log.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import { API, DEFAULT_SCENARIO } from "../../sdk/wire.ts";
import { checkSchema } from "../../store/health.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { cookieName } from "../http/session-cookie.ts";

export const publicEndpoints: Endpoint[] = [
  endpoint(ROUTES.health, async ({ c }) => {
    try {
      for (const build of REGISTRY.defaults()) {
        const scenario = REGISTRY.open(build);
        observe(scenario, begin(scenario, scenario.defaultInputs));
      }
      await checkSchema(c.env.DB);
    } catch (error) {
      logError("unhealthy", error, {});
      throw new ApiError("service_unavailable", "The lab is not ready. If this lasts, tell its operator.");
    }
    return { status: "ok" as const };
  }),
  endpoint(ROUTES.canonicalScenario, () => listings().filter(({ id }) => id === DEFAULT_SCENARIO)),
  endpoint(ROUTES.listScenarios, () => ({ scenarios: listings() })),
  endpoint(ROUTES.openApi, ({ c }) => openApiDocument(API, cookieName(c))),
];

function listings(): ScenarioListing[] {
  return REGISTRY.defaults().map(({ identity }) => ({ ...identity, protocol_version: VERSIONS.protocol }));
}
