import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { CostCap } from "./cost-cap.ts";

it.each([
  { limit: 350, earlier: { spentMicrousd: 0, calls: 0 }, made: 3, atOnce: 2 },
  { limit: 350, earlier: { spentMicrousd: 300, calls: 3 }, made: 0, atOnce: 0 },
  { limit: 500, earlier: { spentMicrousd: 300, calls: 3 }, made: 2, atOnce: 2 },
  { limit: 0, earlier: { spentMicrousd: 0, calls: 0 }, made: 0, atOnce: 0 },
])("makes $made calls of 100 under a cap of $limit, after $earlier.calls", async ({ limit, earlier, ...expected }) => {
  const cap = new CostCap(limit, earlier);
  const seen = { made: 0, atOnce: 0 };
  let running = 0;
  const call = async () => {
    seen.made++;
    seen.atOnce = Math.max(seen.atOnce, ++running);
    await setTimeout(1);
    running--;
  };
  await Promise.all(Array.from({ length: 8 }, () => cap.spend(call, () => 100)));
  expect(seen).toEqual(expected);
});
