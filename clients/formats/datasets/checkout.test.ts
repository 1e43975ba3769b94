import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { readCheckout } from "./checkout.ts";

const FIRST = { user_id: "mia_li_3818", instruction: "Say hello.", actions: [] };
const SECOND = { id: "a", user_scenario: { instructions: "Say hello." } };
const LINK = Symbol("a symbolic link");
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, file]) => [`${folder}/${name}`, file]));
const RETAIL = { "db.json": { products: {}, users: {}, orders: {} }, "policy.md": "Be kind." };
const USABLE = under("data/tau2/domains/retail", { ...RETAIL, "tasks.json": [SECOND], "tasks_voice.json": {} });

async function read(files, source = "") {
  const root = mkdtempSync(join(tmpdir(), "tavernbench-checkout-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, file] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    if (file === LINK) symlinkSync(root, join(root, name));
    else writeFileSync(join(root, name), typeof file === "string" ? file : JSON.stringify(file));
  }
  const warnings = [];
  const warn = (warning) => warnings.push(warning);
  return { contents: await readCheckout(join(root, source), { telecomPolicy: "manual", warn }), warnings };
}

it.each([
  ["data/tau2/domains/banking/tasks.json", [SECOND], /domains\/banking: it is not retail, airline or telecom/],
  ["data/tau2/domains/hotel/tasks_test.json", [FIRST], /domains\/hotel: it has no tables of retail or airline/],
  ["data/tau2/domains/airline/policy.md", "Be kind.", /domains\/airline: it has no task file/],
  ["data/tau2/domains/airline", LINK, /domains\/airline: it is a symbolic link/],
  ["data/tau2/domains/retail/old/tasks.json", [SECOND], /retail\/old: it is inside the data set/],
  ["data/tau2/domains/retail/tasks_mine.json", [SECOND], /tasks_mine.json is not read.*split_tasks.json/],
  ["mine/airline/tasks.json", [SECOND], /mine\/airline: it is outside the checkout's/],
])("says that it passes over %s, and reads the rest", async (name, file, warning) => {
  expect(await read({ ...USABLE, [name]: file })).toMatchObject({
    contents: [{ scenario_id: "retail" }],
    warnings: [expect.stringMatching(warning)],
  });
});

it("says nothing of upstream's own copies and code", async () => {
  const others = {
    "web/domains/airline/tasks.json": [SECOND],
    "src/tau2/domains/airline/tools.py": "",
    "docs/policy.md": "",
  };
  expect((await read({ ...USABLE, ...others })).warnings).toEqual([]);
});

it("finds a domain below a tasks.json that is something else", async () => {
  expect((await read({ ...USABLE, "tasks.json": { version: 2 } })).contents).toHaveLength(1);
  const { contents } = await read({ ...under("retail", { ...RETAIL, "tasks.json": [SECOND] }), "tasks.json": {} });
  expect(contents).toHaveLength(1);
});

it("reads each tasks_SPLIT.json of τ²-bench's tasks as a second-edition split", async () => {
  const { contents } = await read({ ...RETAIL, "tasks_mine.json": [SECOND], "tasks_dev.json": [{ ...SECOND, id: 7 }] });
  expect(contents).toMatchObject([{ edition: "tau2-bench", splits: { mine: [{ id: "a" }], dev: [{ id: "7" }] } }]);
});

it.each([
  [{ "tasks.json": [FIRST] }, /holds τ-bench's tasks.*Name it tasks_test.json/],
  [
    { "tasks_dev.json": [FIRST], "tasks_mine.json": [SECOND] },
    /tasks_mine.json: it holds τ²-bench's tasks.*as tasks.json/,
  ],
  [{ "tasks.json": { tasks: [SECOND], simulations: [] } }, /holds results.*tavernbench import/],
  [{ "tasks_test.json": [{ task_id: 0, traj: [] }] }, /holds results/],
  [{ "tasks.json": { tasks: [SECOND] } }, /Save that list alone/],
  [{ "tasks.json": SECOND }, /holds one task/],
  [{ "tasks.json": "```json\n[]\n```" }, /Markdown code fence. Remove that line \(line 1/],
  [{ "tasks.json": "[\n// Mine.\n]" }, /has a comment. Remove it \(line 2/],
  [{ "tasks.json": '[{"id": "a",\n}]' }, /a comma follows the last item/],
  [{ "tasks.json": [] }, /is empty/],
  [{ "tasks.json": [SECOND, { id: "b" }] }, /tasks.json: task 1 has no "user_scenario"\.$/],
  [{ "tasks.json": [SECOND], "split_tasks.json": { base: "a" } }, /"base" should be a list, and is text/],
  [{ "tasks.json": [SECOND], "split_tasks.json": { Base: ["a"] } }, /the name "Base", which should be up to 40 lower/],
  [{ "tasks_mine.json": [SECOND], "split_tasks.json": {} }, /Name the file with all its tasks tasks.json/],
])("refuses case %# in plain words", async (files, message) => {
  await expect(read(under("retail", { ...RETAIL, ...files }))).rejects.toThrow(message);
});

it("asks for the folder when it is given a file", async () => {
  await expect(read({ "tasks.json": [SECOND] }, "tasks.json")).rejects.toThrow(/it is a file. Give the folder/);
});
