import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { playMoves } from "../support/command.ts";
import { movesOf } from "../support/play.ts";
import { lab, newVisitor, page, region, visit } from "./visit.ts";

const BUDGET_BYTES = 150_000;

async function scriptBytes() {
  const urls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const scripts = urls.filter((url) => url.endsWith(".js"));
  expect(scripts).not.toEqual([]);
  const bodies = await Promise.all(scripts.map(async (url) => (await fetch(url)).arrayBuffer()));
  return bodies.reduce((total, body) => total + gzipSync(body).length, 0);
}

it("loads at most 150 kB of gzipped JavaScript for a tavern run's page, and for the public page", async () => {
  await visit(`/runs/${await playMoves(lab.client, movesOf("remembering"))}`);
  await region("Seal").waitFor();
  expect(await scriptBytes()).toBeLessThanOrEqual(BUDGET_BYTES);

  await newVisitor();
  await page.goto(lab.host);
  await page.locator(".home h1").waitFor();
  expect(await scriptBytes()).toBeLessThanOrEqual(BUDGET_BYTES);
});
