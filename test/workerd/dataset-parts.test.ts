import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { retail } from "../../scenarios/tau/retail/index.ts";
import { newAgent, ok, passMinutes, sweepNow } from "./lab.ts";

const DATASETS = "/api/v1/datasets";
const MAX_PARTS = 320;

/** A data set's text in `count` parts. Variants differ in every part but the first, which they all share. */
function variant(number, count) {
  const padding = Array.from({ length: count - 2 }, (_, index) => ` ${number}.${index}`);
  const { policy, ...rest } = retail.sample();
  return [`${JSON.stringify(rest).slice(0, -1)},"policy":"`, ...padding, `${number}"}`];
}

async function send(agent, texts) {
  const parts = [];
  for (const text of texts) parts.push(ok(await agent.post(`${DATASETS}/parts`, { text })).part);
  return parts;
}

it("takes any number of uploads in a row, keeps a bounded number of their parts, and can repeat the last", async () => {
  const agent = await newAgent();
  const added = [];
  for (let number = 0; number < 4; number++) {
    const parts = await send(agent, variant(number, 120));
    added.push({ parts, ...ok(await agent.post(DATASETS, { parts })) });
    passMinutes(1);
  }
  await send(agent, ["one more"]);
  await sweepNow("retention");

  const { parts, dataset } = added.at(-1);
  expect(ok(await agent.post(DATASETS, { parts })).dataset).toEqual(dataset);
  const stored = env.DB.prepare(
    "SELECT count(*) AS n FROM dataset_parts WHERE account_id IN (SELECT account_id FROM datasets WHERE id = ?)",
  );
  expect(await stored.bind(dataset.id).first("n")).toBe(MAX_PARTS + 1);
});

it("finishes an upload that shares a part with one that ended meanwhile", async () => {
  const agent = await newAgent();
  const [shared, ...rest] = variant(1, 3);
  const begun = await send(agent, [shared]);
  ok(await agent.post(DATASETS, { parts: await send(agent, variant(2, 3)) }));
  await sweepNow("retention");
  ok(await agent.post(DATASETS, { parts: [...begun, ...(await send(agent, rest))] }));
});

it("refuses a new part for an hour while too many are unused, but takes one of those again", async () => {
  const agent = await newAgent();
  await send(agent, variant(0, MAX_PARTS));
  expect((await agent.post(`${DATASETS}/parts`, { text: "new" })).code).toBe("rate_limited");
  await send(agent, variant(0, 2));
  passMinutes(60);
  await send(agent, ["new"]);
});
