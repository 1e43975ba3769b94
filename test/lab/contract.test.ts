import { spawnSync } from "node:child_process";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { checkReplay } from "../../core/episode/replay.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { awkwardAction } from "../support/awkward-json.ts";
import { sandbox } from "../support/command.ts";

const box = sandbox();
afterAll(() => box.dispose());

const EVERYTHING_AT_ONCE = String.raw`{"action":"\ud800","😀":0.10,"\uffff":123456789012345678901234567890,"__proto__":{"\u0000":"\udc00"}}`;

it("lets a client in another language play anything and recompute every seal", async ({ skip }) => {
  skip(!process.env.CI && spawnSync("python3", ["--version"]).status !== 0, "python3 is not installed");
  const lab = await box.serve();
  const python = ["python3", join(import.meta.dirname, "contract_client.py")];

  const agrees = async (bodies) => {
    const { stdout, stderr } = await box.run([], { node: python, env: lab.env, input: JSON.stringify(bodies) });
    expect(stderr).toBe("");
    const { run_id, mine, labs } = JSON.parse(stdout);
    expect(labs).toEqual(mine);
    const { run, trace } = await lab.client.export(run_id);
    expect(checkReplay(run, trace, missingApprentice).matches).toBe(true);
  };
  const runs = fc.array(awkwardAction, { minLength: 1, maxLength: 20, size: "max" });
  await fc.assert(fc.asyncProperty(runs, agrees), { seed: 3, numRuns: 25, examples: [[[EVERYTHING_AT_ONCE]]] });
});
