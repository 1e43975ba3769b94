import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { TraceEntry } from "../../core/protocol/trace.ts";
import { caller, LOGINS, newAgent, newOwner, OBSERVE, ok, RUNS, SETS } from "./lab.ts";

it.each(["   ", "\u200b\u2060", "\u00a0\u3164\ufe0f\u2800"])(
  "refuses %j as a name that a person types",
  async (name) => {
    const operator = await newOwner("operator");
    const agent = await newAgent(operator);
    const ended = await agent.play([OBSERVE]);
    const tavern = { scenario_id: "missing_apprentice" };
    const set = { ...tavern, label: "l", trials: 1 };
    const replies = await Promise.all([
      caller().post("/api/v1/accounts", { secret: "s", username: name, password: "a long enough password" }),
      caller().post(LOGINS, { label: name, key_sha256: "0".repeat(64) }),
      operator.post("/api/v1/keys", { label: name }),
      operator.post("/api/v1/invitations", { label: name }),
      agent.post(SETS, { ...set, variation: { id: "v", position: 0, size: 2, name } }),
      agent.post(`${ended.path}/notes`, { label: name, note: "n" }),
      agent.post(`${ended.path}/readings`, { model: name, candidates: [] }),
    ]);
    for (const { text } of replies) expect(text).toContain("A name needs more than spaces");
  },
);

it("takes the blank names that a resume or an import of an earlier release's runs sends again", async () => {
  const agent = await newAgent();
  const set = await agent.newSet({ label: " ", agent_metadata: { config_label: " " } });
  const { run } = ok(await agent.post(RUNS, { ...set.slot(0), participant_code: " " }));
  expect(run).toMatchObject({ participant_code: " ", agent_metadata: { config_label: " " } });
});

it("takes a name with a joiner in it, and loads a blank one that was stored", async () => {
  const agent = await newAgent();
  const set = await agent.newSet({ label: "👩\u200d🔬" });
  await env.DB.prepare(`UPDATE trial_sets SET label = ' ', agent_metadata = '{"agent_name": " "}'`).run();
  expect(ok(await agent.get(set.path)).trial_set.label).toBe(" ");

  const run = await agent.start();
  await run.act();
  await run.annotate();
  const entry = (await run.evidence()).trace.at(-1);
  expect(TraceEntry.parse({ ...entry, payload: { ...entry.payload, label: " " } }).payload.label).toBe(" ");
});
