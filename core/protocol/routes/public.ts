import { z } from "zod";
import { OpenObject } from "../fields.ts";
import { ScenarioListing } from "../run.ts";
import type { Route } from "./route.ts";

export const PUBLIC_ROUTES = {
  health: {
    method: "GET",
    path: "/health",
    summary: "Check that the scenarios load and storage is migrated",
    access: "anyone",
    reply: z.object({ status: z.literal("ok") }),
  },
  canonicalScenario: {
    method: "GET",
    path: "/api/scenarios",
    summary: "Name the canonical scenario, in an array of one",
    access: "anyone",
    reply: z.array(ScenarioListing).length(1),
  },
  listScenarios: {
    method: "GET",
    path: "/api/v1/scenarios",
    summary: "List the scenarios",
    access: "anyone",
    reply: z.object({ scenarios: z.array(ScenarioListing) }),
  },
  openApi: {
    method: "GET",
    path: "/api/v1/openapi.json",
    summary: "Get this document",
    access: "anyone",
    reply: OpenObject,
  },
} as const satisfies Record<string, Route>;
