import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { ToolHosts } from "../../clients/domains/hosts/pool.ts";

const PYTHON = process.env.TAVERNBENCH_TAU2_PYTHON;
const start = (name, python = PYTHON) =>
  ToolHosts.start({ kind: "tau2", name, python }, { timeoutMs: 30_000, maxProcesses: 1 });

/** Plays each task's reference twice over in τ²-bench's own environment, after some calls that go wrong. */
const UPSTREAM = `
import json, sys
from tau2.data_model.message import ToolCall
from tau2.registry import registry

name, extra = sys.argv[1], json.loads(sys.argv[2])
dump = lambda environment: json.loads(json.dumps(environment.tools.db.model_dump(), default=str))
original = dump(registry.get_env_constructor(name)())
plays = []
for task in registry.get_tasks_loader(name)(None):
    environment = registry.get_env_constructor(name)()
    if state := task.initial_state:
        environment.set_state(state.initialization_data, state.initialization_actions, state.message_history or [])
    actions = [(a.name, a.arguments) for a in task.evaluation_criteria.actions or [] if a.requestor == "assistant"]
    calls = []
    for tool, arguments in extra + actions * 2:
        text = json.dumps(arguments)
        response = environment.get_response(ToolCall(id="1", name=tool, arguments=json.loads(text)))
        calls.append({"name": tool, "arguments": text, "output": response.content, "error": response.error})
    changed = {
        f"{table}/{key}": json.dumps(record, separators=(",", ":"), ensure_ascii=False)
        for table, records in dump(environment).items()
        for key, record in records.items()
        if record != original[table].get(key)
    }
    plays.append({"id": task.id, "calls": calls, "changed": changed})
print(json.dumps(plays))
`;

async function playUpstream(name, extra) {
  const env = { ...process.env, LITELLM_LOCAL_MODEL_COST_MAP: "True", LOGURU_LEVEL: "ERROR" };
  const { stdout } = await promisify(execFile)(PYTHON, ["-c", UPSTREAM, name, JSON.stringify(extra)], {
    env,
    maxBuffer: 2 ** 28,
  });
  return JSON.parse(stdout);
}

it("says how to get τ²-bench where it is not installed", async ({ skip }) => {
  const isInstalled = await promisify(execFile)("python3", [
    "-c",
    "import importlib.util as u; assert u.find_spec('tau2')",
  ]).catch(() => null);
  skip(isInstalled !== null, "python3 has τ²-bench");
  await expect(start("mock", "python3")).rejects.toThrow(/not installed.*--python.*PyPI is another project/);
});

describe("an installed τ²-bench", { timeout: 300_000 }, () => {
  beforeEach(({ skip }) => skip(!PYTHON, "set TAVERNBENCH_TAU2_PYTHON to an interpreter that has τ²-bench"));

  it("lists its domains when it lacks the one named", async () => {
    await expect(start("bank")).rejects.toThrow(/"bank".*registered: airline,.* mock/);
  });

  it.each([
    {
      name: "mock",
      write: "create_task",
      described: { hasUserTools: true, splits: null },
      // The first leaves a record that its own model would refuse.
      extra: [
        ["update_task_status", { task_id: "task_1", status: "unheard of" }],
        ["create_task", { user_id: 1 }],
        ["no_such_tool", {}],
      ],
    },
    {
      name: "airline",
      write: "book_reservation",
      described: { hasUserTools: false, splits: { base: expect.arrayContaining(["0"]) } },
      extra: [
        ["get_user_details", { user_id: "nobody" }],
        ["search_direct_flight", { origin: "JFK", destination: "SEA", date: "2024-05-20" }],
      ],
    },
  ])("gives the outputs and final records of its own $name", async ({ name, write, described, extra }) => {
    const [hosts, plays] = await Promise.all([start(name), playUpstream(name, extra)]);
    onTestFinished(() => hosts.stop());
    const { tables, tasks, starts } = hosts.tau2;
    expect(hosts.tau2).toMatchObject(described);
    expect(hosts.tools).toContainEqual(expect.objectContaining({ name: write, write: true }));
    expect(hosts.tools).toContainEqual(expect.objectContaining({ name: "transfer_to_human_agents", write: false }));
    expect(JSON.parse(tasks).map(({ id }) => id)).toEqual(plays.map(({ id }) => id));

    const originals = new Map(
      Object.entries(tables).flatMap(([table, records]) => records.map(([id, text]) => [`${table}/${id}`, text])),
    );
    for (const { id, calls, changed } of plays) {
      const changes = [...(starts[id]?.changes ?? [])];
      for (const { output, error, ...call } of calls) {
        const result = await hosts.call({ ...call, changes });
        expect({ error: false, ...result }, `${call.name} in task ${id}`).toMatchObject({ output, error });
        changes.push(...result.changes);
      }
      const final = new Map(changes.map(([table, key, text]) => [`${table}/${key}`, text]));
      expect(Object.fromEntries([...final].filter(([key, text]) => text !== originals.get(key))), `task ${id}`).toEqual(
        changed,
      );
    }
  });
});
