import { existsSync } from "node:fs";
import { Session } from "node:inspector";
import { createRequire } from "node:module";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import * as zod from "zod";
import { isJsonObject, type JsonObject } from "../../../core/protocol/json.ts";
import type { ToolSpec } from "../../../core/protocol/tool-calls.ts";
import * as sdk from "../../../sdk/index.ts";
import { TOOL_MARK, type Tool } from "../../../sdk/tool.ts";
import { ToolFault } from "./tool-faults.ts";

export interface LoadedTool {
  tool: Tool;
  schema: zod.ZodObject;
  spec: ToolSpec;
}

/** Imports a tools.ts, and returns the tools that it exports and the user's own source files that it loaded. */
export async function importTools(file: string): Promise<{ tools: Map<string, LoadedTool>; files: string[] }> {
  const virtualModules = { tavernbench: sdk, ...(hasOwnZod(file) ? {} : { zod }) };
  const jiti = createJiti(import.meta.url, { sourceMaps: true, virtualModules });
  const known = new Set(loadedScripts());
  const exported = await jiti.import<JsonObject>(file);
  // Only the cache has the JSON files, and only V8 knows the ES modules that jiti left to Node.
  const loaded = [...Object.keys(jiti.cache), ...loadedScripts()].filter((path) => !known.has(path));
  const isUsers = (path: string) =>
    !relative(dirname(file), path).split(sep).includes("node_modules") && !path.startsWith(import.meta.dirname + sep);

  const tools = Object.entries(exported).flatMap(([name, value]) =>
    isJsonObject(value) && TOOL_MARK in value ? [[name, describe(name, value as unknown as Tool)] as const] : [],
  );
  return { tools: new Map(tools), files: [file, ...loaded.filter((path) => isUsers(path) && existsSync(path))] };
}

function describe(name: string, tool: Tool): LoadedTool {
  if (name === "default") throw new ToolFault("Its default export is a tool. Export it by name: export const ...");
  const { description, write, parameters = {} } = tool;
  const subject = `The tool "${name}"`;
  if (typeof description !== "string") throw new ToolFault(`${subject} has no description. Add one for the agent.`);
  if (typeof tool.run !== "function") throw new ToolFault(`${subject} has no run(db, args). Add one.`);
  try {
    const schema = ("_zod" in parameters ? parameters : zod.object(parameters)) as zod.ZodObject;
    const { $schema, ...json } = zod.toJSONSchema(schema, { io: "input" });
    if (json.type !== "object") throw new Error("they are not an object");
    const spec = { name, description, parameters: { additionalProperties: false, ...json }, write: Boolean(write) };
    return { tool, schema, spec };
  } catch (error) {
    const remedy = 'Give each a JSON type, with the `z` that "tavernbench" exports.';
    throw new ToolFault(`${subject} has no schema for its parameters: ${(error as Error).message}. ${remedy}`);
  }
}

function hasOwnZod(file: string): boolean {
  try {
    return Boolean(createRequire(file).resolve("zod"));
  } catch {
    return false;
  }
}

function loadedScripts(): string[] {
  const urls: string[] = [];
  // A session within the process opens no port. Enabling its debugger lists every script at once.
  const session = new Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
  session.post("Debugger.enable");
  session.disconnect();
  return urls.map((url) => (url.startsWith("file:") ? fileURLToPath(url) : url)).filter((path) => isAbsolute(path));
}
