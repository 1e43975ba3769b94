import type { Command } from "commander";
import { connect, namedClient } from "../connect.ts";

export function addMcp(program: Command): void {
  program
    .command("mcp")
    .summary("serve the MCP tools on standard input and output")
    .description("Serve the MCP tools to a host that starts this command. A lab also serves them over HTTP, at /mcp.")
    .action(mcp);
}

async function mcp(): Promise<void> {
  const named = namedClient();
  const [{ serveStdio }, { createMcpServer }] = await Promise.all([
    import("@modelcontextprotocol/server/stdio"),
    import("../../../sdk/mcp/server.ts"),
  ]);
  // An MCP host may keep this running for days, and the local lab stops when idle, so each call connects afresh.
  const client = async () => named ?? (await connect()).client;
  serveStdio(() => createMcpServer(client, process.env.TAVERNBENCH_RUN_ID));
}
