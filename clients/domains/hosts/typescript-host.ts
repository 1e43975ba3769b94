// A domain's TypeScript tools run in this child process.
import { z } from "zod";
import { findSchemaFault } from "../../../core/protocol/schema-fault.ts";
import type { ToolResult } from "../../../core/protocol/tool-calls.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { TOOL_ERROR_MARK } from "../../../sdk/tool.ts";
import type { CallMessage, CallReply, LoadReply, ToolSource } from "./messages.ts";
import { findNonJson, ToolFault, userStack } from "./tool-faults.ts";
import { TrackedDatabase } from "./tracked-database.ts";
import { importTools, type LoadedTool } from "./typescript-tools.ts";

const send = (message: LoadReply | CallReply) => process.send?.(message);
process.setSourceMapsEnabled(true);
process.on("uncaughtException", (error) => {
  console.error(userStack(error));
  process.exit(1);
});

process.once("message", async ({ file, tables }: Extract<ToolSource, { kind: "typescript" }>) => {
  try {
    const { tools, files } = await importTools(file);
    const database = new TrackedDatabase(tables);
    process.on("message", async (call: CallMessage) => {
      try {
        send({ tavernbench: "result", result: await run(tools.get(call.name) as LoadedTool, call, database) });
      } catch (error) {
        const stack = userStack(error);
        const thrown = `threw ${clipped(stack.split("\n")[0] ?? "", 300)}\n${stack}`;
        send({ tavernbench: "fault", message: error instanceof ToolFault ? error.message : thrown });
      }
    });
    send({ tavernbench: "loaded", tools: [...tools.values()].map(({ spec }) => spec), files });
  } catch (error) {
    const message = error instanceof ToolFault ? error.message : `It failed as it was loaded.\n${userStack(error)}`;
    send({ tavernbench: "fault", message });
  }
});

async function run({ tool, schema }: LoadedTool, call: CallMessage, database: TrackedDatabase): Promise<ToolResult> {
  const given = JSON.parse(call.arguments);
  for (const name of call.omit) delete given[name];
  // The runner has checked the types. This applies defaults, formats and refinements.
  const parsed = z.safeParse(schema, given);
  if (!parsed.success) return refusal(`Invalid arguments: ${findSchemaFault(schema, given, "the call")}.`);

  database.reset(call.changes);
  try {
    const result = await tool.run(database.db, parsed.data);
    return { changes: database.changes(), output: outputOf(result) };
  } catch (error) {
    if (error instanceof Error && TOOL_ERROR_MARK in error) return refusal(error.message);
    throw error;
  }
}

function refusal(message: string): ToolResult {
  return { output: `Error: ${message}`, error: true, changes: [] };
}

function outputOf(result: unknown): string {
  if (typeof result === "string") return result;
  const fault = findNonJson(result, true);
  if (fault)
    throw new ToolFault(`returned a value that is not JSON: ${fault}. Return a string, or objects and arrays.`);
  return JSON.stringify(result) ?? "null";
}
