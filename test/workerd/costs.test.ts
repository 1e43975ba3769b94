import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, it, vi } from "vitest";
import { EXPIRED_RUNS_PER_SWEEP } from "../../worker/upkeep/retention.ts";
import { COMMON_TERMS, copiesOf, RARE } from "../support/many-runs.ts";
import { movesOf } from "../support/play.ts";
import { count, D1, newAgent, newOwner, ok, passMinutes, RUNS, SETS, sweepNow } from "./lab.ts";

const STORED = 2000;
const D1_QUERIES_PER_INVOCATION = 1000;

/** What D1 itself counts for `work`. A result as arrays carries no counts, so that query is measured by a twin. */
async function metered(work) {
  const used = { queries: 0, read: 0, written: 0 };
  const add = ({ meta }) =>
    Object.assign(used, {
      queries: used.queries + 1,
      read: used.read + meta.rows_read,
      written: used.written + meta.rows_written,
    });
  const statement = Object.getPrototypeOf(env.DB.prepare("SELECT 1"));
  const { all, run } = statement;
  const { batch } = D1();
  const counting = (real) =>
    async function (...given) {
      const result = await real.apply(this, given);
      for (const one of [result].flat()) add(one);
      return result;
    };
  const { raw } = statement;
  const spies = [
    vi.spyOn(statement, "all").mockImplementation(counting(all)),
    vi.spyOn(statement, "run").mockImplementation(counting(run)),
    vi.spyOn(D1(), "batch").mockImplementation(counting(batch)),
    vi.spyOn(statement, "raw").mockImplementation(async function () {
      if (/^\s*select/i.test(this.statement))
        return counting(all)
          .call(this)
          .then(() => raw.call(this));
      return (await counting(all).call(this)).results.map(Object.values);
    }),
  ];
  await work();
  for (const spy of spies) spy.mockRestore();
  return used;
}

it("reads only what it shows, however many runs are stored", async () => {
  const owner = await newOwner("operator");
  const [agent, idle] = [await newAgent(owner), await newAgent(owner)];
  const [oldest, set, other] = [await agent.play(RARE.moves, RARE.start), await agent.newSet(), await agent.newSet()];
  await agent.play([], set.slot(0));
  ok(await owner.post("/api/v1/study/participants", { code: "rare" }));
  await env.DB.prepare(copiesOf(oldest.id, STORED, RARE.others)).run();
  await env.DB.prepare(COMMON_TERMS).run();
  await sweepNow("repair");
  const { dataset } = (await oldest.evidence()).run.deterministic_inputs;
  const rare = [...RARE.filters, `dataset=${dataset}`];
  for (const filter of rare) expect(ok(await owner.get(`${RUNS}?${filter}`)).runs.at(-1)?.id, filter).toBe(oldest.id);

  const lists = [
    ...rare,
    "finding=common",
    "tool=common&started_before=2020-01-01T00:00:00Z",
    `trial_set_id=${set.id}&text=rare&tool=common`,
    "",
    `trial_set_id=${set.id}`,
    `trial_set_id=${set.id}&status=completed`,
    "started_before=2020-01-01T00:00:00Z",
    "status=active",
  ];
  const paths = [
    ...lists.map((query) => `${RUNS}?${query}`),
    "/api/v1/run-filters",
    `/api/v1/run-filters?trial_set_id=${set.id}`,
    SETS,
    set.path,
    "/api/v1/status",
    "/api/v1/models",
  ];
  const requests = {
    ...Object.fromEntries(
      paths.flatMap((path) => [
        [`key ${path}`, () => agent.get(path).then(ok)],
        [`owner ${path}`, () => owner.get(path).then(ok)],
      ]),
    ),
    "a key with no runs": () => idle.get(RUNS),
    study: () => owner.get("/api/v1/study"),
    keys: () => owner.get("/api/v1/keys"),
    "a whole run": () => agent.play([], other.slot(0)),
    repair: () => sweepNow("repair"),
    retention: () => sweepNow("retention"),
    "deleting a run": () => owner.delete(oldest.path).then(ok),
    "deleting a set": () => owner.delete(set.path).then(ok),
    revoking: () => owner.delete(agent.keyPath).then(ok),
  };
  const scans = [];
  for (const [name, request] of Object.entries(requests)) {
    const { read } = await metered(request);
    if (read > 150 || read === 0) scans.push([name, read]);
  }
  expect(scans).toEqual([]);
});

// docs/performance.md works out the cost of an episode from these.
it("writes a known number of rows for a run", async () => {
  const agent = await newAgent();
  const set = await agent.newSet();
  const moves = movesOf("remembering");
  let [run, inObject] = [null, 0];
  const playing = await metered(async () => {
    const path = `${RUNS}/${ok(await agent.post(RUNS, set.slot(0), "start")).run.id}`;
    run = env.EPISODES.getByName(path.split("/").at(-1));
    const sql = await runInDurableObject(run, (_episode, { storage }) => Object.getPrototypeOf(storage.sql));
    const { exec } = sql;
    vi.spyOn(sql, "exec").mockImplementation(function (...given) {
      const cursor = exec.apply(this, given);
      inObject += cursor.rowsWritten;
      return cursor;
    });
    for (const [index, move] of moves.entries()) ok(await agent.post(`${path}/actions`, move, `key ${index}`));
  });
  passMinutes(45 * 24 * 60);
  const expiring = await metered(() => sweepNow("retention"));
  expect({ perAction: inObject / moves.length, playing: playing.written, expiring: expiring.written }).toEqual({
    perAction: 2,
    playing: 49,
    expiring: 17,
  });
});

it("deletes an hour's share of expired runs within one invocation's queries, and the rest in the next", async () => {
  const agent = await newAgent();
  await env.DB.prepare(copiesOf((await agent.play([])).id, EXPIRED_RUNS_PER_SWEEP + 4)).run();
  passMinutes(45 * 24 * 60);
  const { queries } = await metered(() => sweepNow("retention"));
  expect(queries).toBeLessThan(D1_QUERIES_PER_INVOCATION);
  expect(await count("runs")).toBe(5);
  await sweepNow("retention");
  expect(await count("runs")).toBe(0);
});
