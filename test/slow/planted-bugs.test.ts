/** @module-tag long */
import { afterAll, expect, it } from "vitest";
import { PLANTS } from "../faults/plants.ts";
import { ROOT, sandbox } from "../support/command.ts";

const box = sandbox();
afterAll(() => box.dispose());

it.each(Object.entries(PLANTS))("has a fault simulation that notices when %s", async (name, { caughtBy }) => {
  const env = { FAULT_PLANT: name, FAULT_SEEDS: "1-40" };
  const { code, stderr } = await box.run(["run", "--project", "faults", "--bail", "1"], {
    node: ["vitest"],
    cwd: ROOT,
    env,
  });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(caughtBy) });
});
