import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { verifyEvidence } from "../../core/protocol/seal.ts";
import { retail } from "../../scenarios/tau/retail/index.ts";
import { calls } from "../support/service.ts";
import { caller, captureLog, newAgent, newOwner, ok, RUNS, SETS } from "./lab.ts";

const TAVERN = { scenario_id: "missing_apprentice" };
const statuses = (replies) => replies.map(({ status }) => status);

it("limits each key's rate apart, and each address's sign-ins", async () => {
  const [one, other] = await Promise.all([newAgent(), newAgent()]).then((agents) =>
    agents.map(({ credentials }) => caller(credentials, { REQUEST_RATE: env.THREE_A_MINUTE })),
  );
  const browser = caller({ "CF-Connecting-IP": "192.0.2.1" }, { SIGN_IN_RATE: env.THREE_A_MINUTE });
  // The limiter's minute may turn once on the way.
  const untilRefused = async (send) => {
    for (let sent = 1; sent <= 7; sent++) {
      const reply = await send();
      if (reply.status === 429) return [sent > 3, reply.code, reply.headers.get("Retry-After")];
    }
  };
  expect(await untilRefused(() => one.get(RUNS))).toEqual([true, "rate_limited", "10"]);
  ok(await other.get(RUNS));
  expect(await untilRefused(() => browser.post("/api/v1/session", {}))).toEqual([true, "rate_limited", "60"]);
});

it("holds an account to its active runs when starts race, and still answers a repeat", async () => {
  const agent = caller((await newAgent()).credentials, { MAX_ACTIVE_RUNS: "2" });
  const replies = await Promise.all([..."abcde"].map((key) => agent.post(RUNS, TAVERN, key)));
  expect(statuses(replies).sort()).toEqual([200, 200, 429, 429, 429]);
  const taken = statuses(replies).indexOf(200);
  expect((await agent.post(RUNS, TAVERN, "abcde"[taken])).text).toBe(replies[taken].text);
  ok(await caller((await newAgent()).credentials, { MAX_ACTIVE_RUNS: "2" }).post(RUNS, TAVERN));
  ok(await agent.post(`${RUNS}/${replies[taken].body.run.id}/abort`));
  ok(await agent.post(RUNS, TAVERN));
});

it.each([
  ["MAX_STORED_MB", "stored_bytes"],
  ["MAX_DATABASE_MB", "database_bytes"],
])("takes nothing new past %s, while the rest goes on, until something is deleted", async (setting, quota) => {
  const owner = await newOwner();
  const agent = caller((await newAgent(owner)).credentials, { [setting]: "1" });
  const noise = () => Buffer.from(crypto.getRandomValues(new Uint8Array(65_000))).toString("hex");
  const active = await agent.start();
  const large = await agent.play(Array.from({ length: 9 }, () => ({ action: "observe", reasoning: noise() })));

  const refused = [
    await agent.post(RUNS, TAVERN),
    await agent.post(SETS, { ...TAVERN, label: "l", trials: 1 }),
    await agent.post("/api/v1/datasets/parts", { text: "x" }),
  ];
  expect(refused.map(({ body }) => body.error.details.quota)).toEqual([quota, quota, quota]);
  expect(ok(await agent.get("/api/v1/status")).problems).toEqual([refused[0].body.error.message]);
  expect(
    statuses([await active.act(), await active.abort(), await agent.get(RUNS), await owner.get("/api/v1/session")]),
  ).toEqual([200, 200, 200, 200]);
  ok(await agent.delete(large.path));
  ok(await agent.post(RUNS, TAVERN));
});

it("counts a data set's bytes once, and gives them back", async () => {
  const agent = await newAgent();
  const used = async () => ok(await agent.get("/api/v1/status")).account.stored_bytes.used;
  const [{ id }] = [await agent.addDataset(), await agent.addDataset()];
  expect(await used()).toBe(await env.DB.prepare("SELECT length(bytes) AS n FROM dataset_chunks").first("n"));
  ok(await agent.delete(`/api/v1/datasets/${id}`));
  expect(await used()).toBe(0);
});

it("names a setting that is not a number, and falls back on its default", async () => {
  const agent = caller((await newAgent(await newOwner("operator"))).credentials, {
    MAX_ACTIVE_RUNS: "1,000",
    USER_TOKENS_PER_MONTH: "0",
  });
  expect(ok(await agent.get("/api/v1/status"))).toMatchObject({
    account: { active_runs: { limit: 500 } },
    problems: [expect.stringContaining("MAX_ACTIVE_RUNS is not"), expect.stringContaining("none can play")],
  });
});

it("ends a run before its state outgrows a row", async () => {
  const agent = await newAgent();
  const content = retail.sample();
  const [[, user]] = content.tables.users;
  const ids = Array.from({ length: 30 }, (_, index) => `copy_${index}`);
  content.tables.users.push(...ids.map((id) => [id, user]));
  const run = await agent.start({ scenario_id: "retail", dataset: (await agent.addDataset(content)).id });
  const address = { address1: "x".repeat(30_000), address2: "", city: "", state: "", country: "", zip: "" };
  let receipt;
  while (!receipt?.outcome.reason)
    receipt = ok(await run.act(calls("modify_user_address", { user_id: ids.pop(), ...address })));
  expect(receipt.outcome.reason).toBe("trace_limit");
  expect(ids).toHaveLength(12);
  expect(ok(await agent.get(`${run.path}/replay`)).matches).toBe(true);
});

it("serves a nearly full trace from its object, also when one character is not Latin-1", async () => {
  const run = await (await newAgent()).start();
  for (let sent = 0; sent < 33; sent++) ok(await run.act({ action: "observe", reasoning: `€${"x".repeat(250_000)}` }));
  expect((await run.evidence()).integrity.status).toBe("active_unsealed");
  await run.abort();
  expect(verifyEvidence(await run.evidence())).toBe(true);
});

it("logs each request under the id that its reply carries, and none of the caller's text", async () => {
  const log = captureLog();
  const agent = await newAgent();
  const run = await agent.start({ participant_code: "PRIVATE" });
  await run.act({ action: "observe", reasoning: "PRIVATE" });
  const replies = [
    await agent.get(`${RUNS}/${agent.secret}?x=PRIVATE`),
    await agent.get("/api/PRIVATE"),
    await run.annotate({ PRIVATE: 1 }),
  ];
  const lines = log()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(
    replies.map(({ headers }) => lines.find(({ request_id }) => request_id === headers.get("X-Request-Id"))),
  ).toMatchObject([
    { route: `GET ${RUNS}/{id}`, status: 404, code: "run_not_found" },
    { route: "unknown", code: "route_not_found" },
    { run_id: run.id, status: 400 },
  ]);
  expect(log()).not.toMatch(/PRIVATE|tb_|\/actions/);
});
