import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Miniflare } from "miniflare";
import { randomHex } from "../../core/protocol/digest.ts";
import { ROOT } from "../support/command.ts";
import { movesOf } from "../support/play.ts";
import { compare, median, timed, WARM_UP_ROUNDS } from "./measure.ts";

const ROUNDS = 15;
const WAKINGS = 40;
const CONCURRENT_RUNS = 16;
/** A shortest win less its last action, so that no run ends and none of its actions is refused. */
const BODIES = movesOf()
  .slice(0, -1)
  .map((move) => JSON.stringify(move));

// node:http costs the client far less than fetch, which would pad both sides and flatter the ratio.
const agent = new Agent({ keepAlive: true });

function post(url, body, apiKey) {
  const headers = { Authorization: `Bearer ${apiKey}`, "Idempotency-Key": randomHex(16) };
  return new Promise((resolve, reject) => {
    const answer = async (response) =>
      response.statusCode === 200 ? resolve(await text(response)) : reject(new Error(await text(response)));
    request(url, { method: "POST", agent, headers }, answer).on("error", reject).end(body);
  });
}

async function startFloor(storage) {
  const { compatibilityDate } = JSON.parse(readFileSync(join(ROOT, "dist/lab/manifest.json"), "utf8"));
  const contents = readFileSync(join(import.meta.dirname, "floor.js"), "utf8");
  const config = {
    name: "floor",
    compatibilityDate,
    manifest: { mainModule: "floor.js", modules: { "floor.js": { type: "esm", contents } } },
    exports: { Episode: { type: "durable-object", storage: "sqlite" } },
    env: { EPISODES: { type: "durable-object", worker: "floor", exportName: "Episode" } },
  };
  const miniflare = new Miniflare({
    cf: false,
    logRequests: false,
    enableDevRegistry: false,
    resourcePersistencePath: storage,
    workers: [{ config }],
  });
  const { origin } = await miniflare.ready;
  const open = (verb) => async () => {
    const url = `${origin}/api/${randomHex(12)}`;
    await post(`${url}/create`, "");
    return `${url}/${verb}`;
  };
  return { open, stop: () => miniflare.dispose() };
}

/** An action's latency and throughput, beside the floor's. Starting a run is not timed. */
export async function benchActions(lab, box) {
  const floor = await startFloor(join(box.folder, "floor"));
  const openRun = async () => {
    const { run } = await lab.client.startRun({ scenario_id: "missing_apprentice" });
    return `${lab.host}/api/v1/research-runs/${run.id}/actions`;
  };

  async function playThrough(url) {
    const latenciesMs = [];
    for (const body of BODIES) {
      const start = performance.now();
      await post(url, body, lab.api_key);
      latenciesMs.push(performance.now() - start);
    }
    return latenciesMs;
  }
  const latency = async (open) => median(await playThrough(await open()));
  const timePerAction = async (open) => {
    const urls = await Promise.all(Array.from({ length: CONCURRENT_RUNS }, open));
    const start = performance.now();
    await Promise.all(urls.map(playThrough));
    return (performance.now() - start) / (CONCURRENT_RUNS * BODIES.length);
  };

  try {
    const sides = {
      lab: openRun,
      "bare floor": floor.open("actions"),
      "floor with the same bytes": floor.open("as-much"),
    };
    await compare(
      `Time per action, ${CONCURRENT_RUNS} runs at once (the inverse of throughput)`,
      sides,
      timePerAction,
      ROUNDS,
    );
    await compare("Median latency of an action, one at a time", sides, latency, 2 * ROUNDS);
  } finally {
    agent.destroy();
    await floor.stop();
  }
}

/** The local runtime evicts an object after 10 idle seconds, as Cloudflare's does. */
export async function benchWaking(lab) {
  const act = (id) => post(`${lab.host}/api/v1/research-runs/${id}/actions`, '{"action":"observe"}', lab.api_key);
  const runsAfter = (actions) =>
    Promise.all(
      Array.from({ length: WAKINGS + WARM_UP_ROUNDS }, async () => {
        const { run } = await lab.client.startRun({ scenario_id: "missing_apprentice" });
        for (let taken = 0; taken < actions; taken++) await act(run.id);
        return run.id;
      }),
    );
  const sides = { "action 140": await runsAfter(139), "action 1": await runsAfter(0) };
  await sleep(13_000);
  await compare(
    "An action that wakes an evicted object (target 1.2×)",
    sides,
    (ids) => timed(() => act(ids.pop())),
    WAKINGS,
  );
  agent.destroy();
}
