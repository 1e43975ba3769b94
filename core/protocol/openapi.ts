import { OpenAPIRegistry, OpenApiGeneratorV31, type RouteConfig } from "@asteasolutions/zod-to-openapi";
import { z } from "zod";
import { ErrorReply } from "./failure.ts";
import type { JsonObject } from "./json.ts";
import { CREDENTIALS, pathParameters, type Route, takes } from "./routes.ts";
import { VERSIONS } from "./versions.ts";

export function openApiDocument(routes: Record<string, Route>, sessionCookie: string): JsonObject {
  const registry = new OpenAPIRegistry();
  for (const name of ["key", "token"])
    registry.registerComponent("securitySchemes", name, { type: "http", scheme: "bearer" });
  registry.registerComponent("securitySchemes", "session", { type: "apiKey", in: "cookie", name: sessionCookie });
  for (const [name, route] of Object.entries(routes)) registry.registerPath(operation(name, route));

  const info = { title: "TavernBench", version: VERSIONS.protocol, license: { name: "MIT", identifier: "MIT" } };
  return { ...new OpenApiGeneratorV31(registry.definitions).generateDocument({ openapi: "3.1.0", info }) };
}

function operation(operationId: string, { method, path, summary, access, query, body, reply }: Route): RouteConfig {
  const json = (schema: z.ZodType) => ({ "application/json": { schema } });
  const headers = z.object({
    ...(method === "POST" && {
      "Idempotency-Key": z.string().optional().describe("A repeat with the same body returns the first success."),
    }),
    ...(method !== "GET" &&
      takes(access, "session") && {
        "X-CSRF-Token": z.string().optional().describe("Required with a session cookie."),
      }),
  });
  return {
    operationId,
    method: method.toLowerCase() as Lowercase<typeof method>,
    path,
    summary,
    security: CREDENTIALS[access].map((kind) => ({ [kind]: [] })),
    request: {
      headers,
      query,
      params: z.object(Object.fromEntries(pathParameters(path).map((name) => [name, z.string()]))),
      body: body && { required: true, content: json(body) },
    },
    responses: {
      200: { description: "Success", content: json(reply) },
      default: { description: "A typed failure", content: json(ErrorReply) },
    },
  };
}
