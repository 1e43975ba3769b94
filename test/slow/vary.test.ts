import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { sandbox } from "../support/command.ts";
import { provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";

const box = sandbox();
const tavernbench = (line) => box.run(line.split(" "), { env: lab.env });
async function json(line) {
  const { code, stdout, stderr } = await tavernbench(`${line} --json`);
  return { code, stderr, ...JSON.parse(stdout || "{}") };
}

let lab;
beforeAll(async () => {
  lab = await box.serve();
});
afterAll(() => box.dispose());

it("plays every combination, compares each with the first in every format, and gates on the worst", async () => {
  const { code, stderr, sets, comparisons, gate } = await json(
    "run --scenario retail --task-ids 0,1 --trials 4 --vary agent=oracle,idle --vary TOOL_ERROR_RATE=none,0.3 --min-pass 1=0.9",
  );
  expect(stderr).toContain("4 sets, which makes 32 runs");
  expect(
    sets.map(({ trial_set: { label, stress }, report }) => [label, stress?.tool_error_rate, report.passed]),
  ).toEqual([
    ["agent=oracle, tool-error-rate=none", undefined, 8],
    ["agent=oracle, tool-error-rate=0.3", "0.3", 8],
    ["agent=idle, tool-error-rate=none", undefined, 0],
    ["agent=idle, tool-error-rate=0.3", "0.3", 0],
  ]);
  expect(comparisons.map(({ verdict }) => verdict)).toEqual(["no_clear_difference", "worse", "worse"]);
  expect(comparisons[1].new_causes[0].code).toBe("premature_transfer");
  expect({ code, reason: gate.reason }).toEqual({ code: 1, reason: "score" });
  expect(gate.checks.find(({ reason }) => reason).condition).toBe("agent=idle, tool-error-rate=none");

  const id = sets[2].trial_set.id;
  expect((await lab.client.getVariation(id)).comparisons).toEqual(comparisons);
  const shown = async (format) => (await tavernbench(`report ${id} --varied --format ${format}`)).stdout;
  const [text, csv, junit] = await Promise.all(["text", "csv", "junit"].map(shown));
  expect(text).toMatch(/agent=idle, tool-error-rate=none +0\.0% .* -100\.0 \(.*\), worse/);
  expect(csv.split("\n")[3]).toMatch(/,-1,-1,-0\.\d+,worse,,premature_transfer,/);
  expect(junit).toContain('<property name="verdict" value="worse"/>');
});

it("shares one cost cap among the sets, and resumes them together", async () => {
  writeFileSync(join(box.folder, "brief.md"), "Be brief.");
  using model = await provider(WIRES.chat, () => ({ text: "Goodbye." }), { key: null });
  const flags = `--base-url ${model.url} --vary instructions=none,./brief.md --concurrency 1`;
  const capped = await json(
    `run --scenario retail --task-ids 0 --trials 2 --max-actions 1 --agent tool-calling --model tiny --price 1000,1000 --max-cost 0.000001 ${flags}`,
  );
  expect(capped.code).toBe(1);
  expect(capped.stderr).toContain("--vary 'instructions=none,./brief.md'");
  expect(capped.sets.map(({ trial_set, report }) => [trial_set.label, report.scored])).toEqual([
    ["tiny, instructions=none", 1],
    ["tiny, instructions=brief.md", 0],
  ]);

  const resume = `run --resume ${capped.sets[1].trial_set.id} --max-cost 100`;
  expect((await tavernbench(`${resume} ${flags.replace("none,", "none,none,")}`)).stderr).toContain("same --vary");
  const { code, sets } = await json(`${resume} ${flags}`);
  expect({ code, scored: sets.map(({ report }) => report.scored) }).toEqual({ code: 0, scored: [2, 2] });
  expect(model.asked.filter(({ history }) => history[0].text.endsWith("Be brief."))).toHaveLength(2);
});

it.each([
  ["--vary trials=1,2", /cannot vary "trials"\. It takes agent, /],
  ["--vary slip-rate=0.1", /two values or more/],
  ["--vary slip-rate=0.1,lots", /slip-rate cannot be "lots"\. It must be a share/],
  ["--slip-rate 0.1 --vary slip-rate=0.1,0.2", /--slip-rate is given twice/],
  ["--vary seed=1,2,3,4,5 --vary max-actions=1,2,3,4,5", /25 sets, and the limit is 24/],
  ["--vary tool-error-rate=0,0.5", /missing_apprentice/],
])("refuses %s, and leaves no set behind", async (flags, message) => {
  const before = await lab.client.listTrialSets();
  const { code, stderr } = await tavernbench(`run --agent flaky ${flags}`);
  expect(stderr).toMatch(message);
  expect(code).not.toBe(0);
  expect(await lab.client.listTrialSets()).toEqual(before);
});
