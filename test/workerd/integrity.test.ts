import { env } from "cloudflare:workers";
import { gunzipSync, gzipSync } from "node:zlib";
import { beforeEach, expect, it } from "vitest";
import { newAgent, ok } from "./lab.ts";

let agent;
let run;
let stored;
beforeEach(async () => {
  agent = await newAgent();
  run = await agent.start({ participant_code: "P1" });
  await run.act({ action: "move", direction: "east" });
  await run.abort();
  stored = Uint8Array.from(await env.DB.prepare("SELECT bytes FROM trace_chunks").first("bytes"));
});

const store = (bytes) =>
  env.DB.prepare("UPDATE trace_chunks SET bytes = ?")
    .bind([...bytes])
    .run();
const status = async () => (await run.evidence()).integrity.status;

it("reads as failed when a stored byte changes, and as verified when it is put back", async () => {
  const GZIP_HEADER_BYTES = 10;
  for (let index = GZIP_HEADER_BYTES; index < stored.length; index += 101) {
    await store(stored.with(index, stored[index] ^ 0xff));
    expect(await run.evidence()).toMatchObject({ trace: [], integrity: { status: "failed" } });
  }
  await store(stored);
  expect(await status()).toBe("verified");
});

it("shows a well-formed forgery as failed, and derives nothing from it", async () => {
  await store(gzipSync(gunzipSync(stored).toString().replace('"direction":"east"', '"direction":"west"')));
  const evidence = await run.evidence();
  expect(evidence.integrity.status).toBe("failed");
  expect(evidence.trace[1].payload.request.direction).toBe("west");
  expect((await agent.get(`${run.path}/diagnosis`)).code).toBe("integrity_failed");
  expect(ok(await agent.get(`${run.path}/export`))).toMatchObject({
    integrity: { status: "failed" },
    review: { diagnosis: null },
  });
});

it.each([
  "DELETE FROM trace_chunks",
  "UPDATE runs SET status = 'completed'",
  "UPDATE runs SET status = 'active'",
  "UPDATE runs SET outcome = json_set(outcome, '$.passed', json('true'))",
  "UPDATE runs SET participant_code = 'P2'",
  "UPDATE runs SET action_count = 0",
  `UPDATE runs SET agent_metadata = '{"model":"better"}'`,
  "UPDATE runs SET sealed_sha256 = lower(hex(zeroblob(32)))",
])("reads as failed after %s", async (sql) => {
  await env.DB.exec(sql);
  expect(await status()).toBe("failed");
});
