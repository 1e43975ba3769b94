import { getTableColumns, getTableName, is } from "drizzle-orm";
import { SQLiteTable } from "drizzle-orm/sqlite-core";
import { begin, observe } from "../../core/episode/progress.ts";
import type { Scenario } from "../../core/episode/scenario.ts";
import { openApiDocument } from "../../core/protocol/openapi.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import type { ScenarioListing } from "../../core/protocol/run.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { logError } from "../../log/log.ts";
import { CANONICAL_SCENARIO, currentScenarios } from "../../scenarios/registry.ts";
import * as schema from "../../store/schema.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";
import { ApiError } from "../http/errors.ts";
import { cookieName } from "../http/session-cookie.ts";

export const publicEndpoints: Endpoint[] = [
  endpoint(ROUTES.health, async ({ c }) => {
    try {
      for (const scenario of currentScenarios()) observe(scenario, begin(scenario, scenario.defaultInputs));
      await c.env.DB.batch(
        Object.values(schema)
          .filter((value) => is(value, SQLiteTable))
          .map((table) => c.env.DB.prepare(probe(table))),
      );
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

/** Fails unless the table has every column that this release uses. SQLite reads an unknown bare "name" as a string. */
function probe(table: SQLiteTable): string {
  const name = getTableName(table);
  const columns = Object.values(getTableColumns(table)).map((column) => `"${name}"."${column.name}"`);
  return `select ${columns.join(", ")} from "${name}" limit 0`;
}
