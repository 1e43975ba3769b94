import {
  type CallToolResult,
  ProtocolError as McpError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { maskCredentials } from "../../core/protocol/credentials.ts";
import { type Failure, failure, serviceFailure } from "../../core/protocol/failure.ts";
import { type Client, VERSION } from "../client.ts";
import { ConfigurationError, ProtocolError, TavernBenchError, TypedError } from "../errors.ts";
import { PLAY_TOOLS } from "./play-tools.ts";
import { REVIEW_TOOLS } from "./review-tools.ts";
import type { Tool } from "./tool.ts";

const TOOLS: Tool[] = [...PLAY_TOOLS, ...REVIEW_TOOLS];

const INSTRUCTIONS = `TavernBench gives you a task to play, and afterwards explains how you did.
Call tavernbench_start_run, and read the briefing in its reply: it holds the rules and the task's own tools.
Play with tavernbench_call_tool, and write to a customer with tavernbench_respond, one action at a time, until outcome.status is no longer "active".
Then tavernbench_diagnosis tells you where the run went wrong, if it did.
A long reply is cut short, and its field "more" lists the calls that read the rest.
If you were given a run's id, do not start another. Read its briefing with tavernbench_get_run, and play that one.`;

/**
 * Creates an MCP server with the lab's tools, for any transport and protocol revision. It uses the low-level `Server`
 * because `McpServer` rejects bad arguments with its own message instead of a typed failure.
 */
export function createMcpServer(connect: () => Client | Promise<Client>, runId?: string): Server {
  const instructions = runId ? `${INSTRUCTIONS}\nYour run is ${runId}.` : INSTRUCTIONS;
  const server = new Server({ name: "tavernbench", version: VERSION }, { capabilities: { tools: {} }, instructions });

  server.setRequestHandler("tools/list", () => ({
    tools: TOOLS.map(({ name, description, shown, readOnly }) => ({
      name,
      description,
      inputSchema: { ...z.toJSONSchema(shown, { io: "input" }), type: "object" } as { type: "object" },
      annotations: { readOnlyHint: readOnly, destructiveHint: false, openWorldHint: false },
    })),
  }));

  server.setRequestHandler("tools/call", async ({ params }): Promise<CallToolResult> => {
    const text = (value: unknown) => [{ type: "text" as const, text: JSON.stringify(value) }];
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (!tool) {
      const names = TOOLS.map(({ name }) => name).join(", ");
      throw new McpError(ProtocolErrorCode.InvalidParams, `There is no such tool. The tools are ${names}.`);
    }
    try {
      return { content: text(await tool.call(await connect(), params.arguments ?? {})) };
    } catch (error) {
      return { isError: true, content: text({ error: failureOf(error) }) };
    }
  });
  return server;
}

export function failureOf(error: unknown): Failure {
  if (error instanceof TypedError) return error.failure;
  const message = maskCredentials(error instanceof Error ? error.message : String(error));
  if (error instanceof ConfigurationError) return serviceFailure("invalid_request", message);
  if (error instanceof ProtocolError) return failure("infrastructure", "unexpected_reply", message);
  if (error instanceof TavernBenchError)
    return { ...failure("infrastructure", "lab_unreachable", message), retryable: true };
  return serviceFailure("internal_error", message);
}
