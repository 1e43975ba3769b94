import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, it } from "vitest";
import { sandbox } from "../support/command.ts";
import { attributesOf, receiver, spansIn } from "../support/otlp.ts";

const box = sandbox();
let lab;
let bystander;
beforeAll(async () => {
  bystander = await receiver();
  lab = await box.serve(0, { env: { OTEL_EXPORTER_OTLP_ENDPOINT: bystander.url } });
});
afterAll(() => box.dispose());

const run = (line, ...more) => box.run([...line.split(" "), ...more], { env: lab.env });
const json = async (...args) => JSON.parse((await run(...args, "--json")).stdout);
const read = (name) => readFileSync(join(box.folder, name), "utf8");
const linesOf = (name) =>
  read(name)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

it("writes a set as tables that agree with its report", async () => {
  const { id } = (
    await json("run --scenario retail --agent flaky --slip-rate 0.5 --seed 1 --trials 2 --task-ids 0,1,2")
  ).trial_set;
  const [{ stdout }] = await Promise.all([
    run(`report ${id} --format csv`),
    run(`export ${id} --format csv --out runs.csv`),
    run(`export ${id} --format jsonl --out runs.jsonl`),
  ]);
  const [reported, exported] = [stdout, read("runs.csv")].map((text) => parse(text, { columns: true }));
  const shared = [
    "run_id",
    "verdict",
    "owner",
    "cause",
    "decided_by",
    "findings",
    "policy_breaches",
    "fix",
    "cost_usd",
  ];
  const sharedOf = (rows) => rows.map((row) => shared.map((name) => row[name]));
  expect(sharedOf(exported)).toEqual(sharedOf(reported));
  expect(reported).toContainEqual(expect.objectContaining({ owner: "agent", fix: expect.stringMatching(/./) }));
  expect(linesOf("runs.jsonl").map(({ messages }) => messages)).toEqual(
    exported.map(({ messages }) => JSON.parse(messages)),
  );
  expect(statSync(join(box.folder, "runs.jsonl")).mode & 0o777).toBe(0o600);
});

it.each([
  ["a program", ["--agent-command", 'echo "$TRACEPARENT" > given; echo "$TAVERNBENCH_API_KEY" >&2; exit 1']],
  ["a module", ["--agent", "./agent.mjs"]],
])("gives %s the TRACEPARENT of the run's exported root, and exports no token", async (_kind, flags) => {
  writeFileSync(
    join(box.folder, "agent.mjs"),
    `import { writeFileSync } from "node:fs";
    export default { act() { writeFileSync("given", process.env.TRACEPARENT); throw new Error("No."); } };`,
  );
  const { trial_set } = await json("run --trials 1", ...flags);
  await run(`export ${trial_set.id} --format otlp --with-content --out traces.jsonl`);
  const [request] = linesOf("traces.jsonl");
  const [root] = spansIn(request);
  expect(read("given").trim()).toBe(`00-${root.traceId}-${root.spanId}-01`);
  expect(request.resourceSpans[0].scopeSpans[0].schemaUrl).toBe("https://opentelemetry.io/schemas/1.41.0");
  expect(attributesOf(root)).toMatchObject({ "error.type": "agent_failed", "tavernbench.detail": expect.any(String) });
  expect(read("traces.jsonl")).not.toMatch(/tb_[0-9a-f]{32}/);
});

it("marks what a fork inherited, and exits 1 when an endpoint rejects a span", async () => {
  const parent = (await lab.client.startRun({ scenario_id: "missing_apprentice" })).run.id;
  for (const direction of ["east", "west"]) await lab.client.act(parent, { action: "move", direction });
  await lab.client.abort(parent);
  const fork = (await lab.client.startRun({ fork_of: { run_id: parent, action_sequence: 2 } })).run.id;
  await lab.client.act(fork, { action: "move", direction: "west" });

  expect(await run(`export ${fork} --format jsonl --out active/run.jsonl`)).toMatchObject({ code: 1 });
  expect(readdirSync(join(box.folder, "active"))).toEqual([]);

  await lab.client.abort(fork);
  const { files } = await json(`export ${fork} --format atif --out atif`);
  expect(
    JSON.parse(read(files[0]))
      .steps.slice(2)
      .map((step) => step.is_copied_context),
  ).toEqual([true, undefined]);
  const { url } = await receiver(() => [200, '{"partialSuccess": {"rejectedSpans": 1}}']);
  expect(await run(`export ${fork} --format otlp --endpoint ${url}`)).toMatchObject({
    code: 1,
    stdout: `Sent 1 run as 5 spans to ${url}/v1/traces, with every seal verified. It rejected 1 span.\n`,
  });
});

it("sends no spans of the lab's own to the endpoint in its environment", () => {
  expect(bystander.requests.map(({ url }) => url)).toEqual([]);
});
