import {
  type CallToolResult,
  ProtocolError as McpError,
  type Tool as McpTool,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import type { Receipt, RunView } from "../../core/protocol/action.ts";
import type { JsonObject } from "../../core/protocol/json.ts";
import type { RunStatus } from "../../core/protocol/run.ts";
import { chatMessages, resultText } from "../chat.ts";
import { type Client, VERSION } from "../client.ts";
import { TypedError } from "../errors.ts";
import type { Action } from "../wire.ts";
import { failureOf } from "./server.ts";

const ENDED = "The run has ended. Make no further calls.";
/** The key in a result's `_meta` from which a host's own code learns that the run has ended. */
const STATUS_KEY = "tavernbench/run_status";
/** The lab refuses a request with one of these for what the agent sent. Any other failure is the lab's own. */
const AGENT_FAULT_STATUSES = [400, 409, 413];

/**
 * Creates an MCP server for one request to one run, whose tools are the scenario's own. `exactArguments` is the JSON
 * text of the request's tool arguments, which a grade can depend on: parsing them would turn 250.0 into 250.
 */
export function createRunServer(client: Client, view: RunView, exactArguments?: string): Server {
  const respond = respondToolOf(view);
  const server = new Server(
    { name: "tavernbench-run", version: VERSION },
    { capabilities: { tools: {} }, instructions: instructionsFor(view, respond) },
  );

  server.setRequestHandler("tools/list", () => {
    const own = view.briefing.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: "object" as const },
    }));
    return { tools: respond ? [...own, respond] : own };
  });

  // Neither the name nor the arguments are checked here, because an agent's mistakes are evidence and must be recorded.
  server.setRequestHandler("tools/call", ({ params: { name, arguments: given = {} } }) =>
    play(
      client,
      view.run.id,
      name === respond?.name
        ? { action: "respond", content: given.content as string }
        : { action: "call_tool", name, arguments: exactArguments ?? (given as JsonObject) },
    ),
  );
  return server;
}

/** The tool that writes to the customer, in a run that has one. It gives way to a team's own tool of the same name. */
function respondToolOf({ run, briefing }: RunView): McpTool | undefined {
  if (!run.deterministic_inputs.user) return undefined;
  return {
    name: briefing.tools.some(({ name }) => name === "respond") ? "tavernbench_respond" : "respond",
    description: "Send a message to the customer, and get their answer.",
    inputSchema: {
      type: "object",
      properties: { content: { type: "string", description: "The message." } },
      required: ["content"],
    },
  };
}

/** Each message is a line of JSON, so that no text in one can pass for another speaker's. */
function instructionsFor(view: RunView, respond: McpTool | undefined): string {
  const conversation = chatMessages(view).filter(({ role }) => role !== "system");
  const speaking = respond ? ` To write to the customer, call ${respond.name}, which returns their answer.` : "";
  const next =
    view.run.status === "active"
      ? `Go on from the last message with this server's tools, until a result says that the run has ended.${speaking}`
      : ENDED;
  return `${view.briefing.instructions}

This is the conversation so far, with one message on each line. You are the assistant.
${conversation.map((message) => JSON.stringify(message)).join("\n")}

${next}`;
}

async function play(client: Client, runId: string, request: Action): Promise<CallToolResult> {
  try {
    const receipt = await client.act(runId, request);
    const { response, outcome } = receipt;
    const wasHeard = request.action === "respond" && response.ok;
    const text = wasHeard ? await answerTo(client, runId, receipt) : resultText({ ...receipt, request });
    return resultOf(text, outcome.status, !response.ok);
  } catch (error) {
    if (!(error instanceof TypedError && AGENT_FAULT_STATUSES.includes(error.status))) {
      // As a tool's result, the lab's outage would read to the model as a part of its task.
      const failure = failureOf(error);
      throw new McpError(ProtocolErrorCode.InternalError, failure.message, { failure });
    }
    return error.code === "run_terminal"
      ? resultOf("Error: This call was not played.", error.failure.details.status as RunStatus, true)
      : resultOf(`Error: ${error.message}`, "active", true);
  }
}

/** The receipt's observation will not do, since it still holds the customer's last message if they gave no new one. */
async function answerTo(client: Client, runId: string, { action_sequence }: Receipt): Promise<string> {
  const { history } = await client.getRun(runId);
  const next = history.find(
    (past) => past.action_sequence > action_sequence && past.request.action === "respond" && past.response.ok,
  );
  return next?.actor === "user" ? String(next.request.content) || "(no message)" : "(no answer)";
}

/** The end of the run is told in a block of its own, so that the first block is exactly the tool's output. */
function resultOf(text: string, status: RunStatus, isError: boolean): CallToolResult {
  const texts = status === "active" ? [text] : [text, ENDED];
  return { content: texts.map((text) => ({ type: "text", text })), isError, _meta: { [STATUS_KEY]: status } };
}
