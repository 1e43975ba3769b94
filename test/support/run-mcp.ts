import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export const REVISIONS = { "2026-07-28": { pin: "2026-07-28" }, "2025-11-25": "legacy" };

/** Connects the official client to a run's own server. */
export async function connectToRun(url, token, revision = "2026-07-28") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: REVISIONS[revision] } });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  async function use(name, given = {}) {
    const { content, isError, _meta } = await client.callTool({ name, arguments: given });
    return { texts: content.map(({ text }) => text), isError, status: _meta["tavernbench/run_status"] };
  }
  return { client, use, [Symbol.asyncDispose]: () => client.close() };
}
