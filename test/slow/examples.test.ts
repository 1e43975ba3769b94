import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { playMoves, ROOT, sandbox } from "../support/command.ts";
import { call, MODEL_KEY, provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";
import { calls, says } from "../support/service.ts";

const { CI, TAVERNBENCH_EXAMPLES_PYTHON, TAVERNBENCH_TAU2_PYTHON } = process.env;
const OFFLINE = {
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  OTEL_SDK_DISABLED: "true",
  no_proxy: "127.0.0.1",
};
/** The headers spare each client its pauses between attempts. */
const OVERLOADED = { ...WIRES.chat.errors.overloaded, headers: { "x-should-retry": "false", "retry-after-ms": "1" } };
const LOOK_UP = call("get_order_details", { order_id: "#W2611340" });
const SUM = call("calculate", { expression: "1 + 1" });
const TRANSFER = call("transfer_to_human_agents", { summary: "Needs a person." });

const box = sandbox();
let lab;
let parent;
beforeAll(async () => {
  lab = await box.serve();
  const moves = [
    says("Which order?"),
    calls("get_order_details", { order_id: "#W0" }),
    { ...calls("calculate", { expression: "2 + 2" }), same_message: true },
  ];
  const id = await playMoves(lab.client, moves, { scenario_id: "retail", task_id: "0" });
  await lab.client.abort(id);
  parent = await lab.client.getRun(id);
});
afterAll(() => box.dispose());

/** A framework is slow to import, so one command has two forks meet everything. The second finds the model down. */
async function expectToPlayForks(wire, flagsFor) {
  const turns = [
    { calls: [LOOK_UP, SUM] },
    { text: "Anything else?" },
    { calls: [LOOK_UP] },
    { calls: [TRANSFER, SUM] },
  ];
  using model = await provider(wire, () => turns.shift() ?? OVERLOADED);
  // Without bytecode, each process would compile its whole framework again.
  const env = {
    ...lab.env,
    ...OFFLINE,
    PYTHONDONTWRITEBYTECODE: "",
    OPENAI_BASE_URL: `${model.url}/v1`,
    OPENAI_API_KEY: MODEL_KEY,
  };
  const fork = `fork ${parent.run.id} --at 6 --trials 2 --concurrency 1 --show-output --json`.split(" ");
  const { stdout, stderr } = await box.run([...fork, ...flagsFor(model)], { env });
  expect(stdout, stderr).toContain("runs");
  const [transferred, cutOff] = await Promise.all(JSON.parse(stdout).runs.map(({ id }) => lab.client.getRun(id)));

  expect(transferred.run.outcome.reason, stderr.slice(0, 3000)).toBe("transfer");
  expect(stderr).not.toMatch(new RegExp(`${transferred.run.id} \\| .*(Traceback|RunEnded|never retrieved)`));
  const own = transferred.history.filter(({ actor, inherited }) => actor === "agent" && !inherited);
  const usage = { input_tokens: 1000, output_tokens: 100 };
  expect(own.map(({ request }) => request)).toMatchObject([
    { name: LOOK_UP.name, usage },
    { name: SUM.name, same_message: true },
    { content: "Anything else?", usage },
    { name: LOOK_UP.name, usage },
    { name: TRANSFER.name, usage },
  ]);
  expect(own[1].request.usage).toBeUndefined();

  expect(cutOff.run.outcome).toMatchObject({ passed: null, reason: "infrastructure" });
  // Had the first loop gone on after its transfer, a later question would hold that call.
  expect(JSON.stringify(model.asked.map(({ history }) => history))).not.toMatch(/Needs a person|id0000004/);

  const [system, ...conversation] = model.asked[0].history;
  expect(system).toMatchObject({ role: "system", text: expect.stringContaining(parent.briefing.instructions) });
  expect(model.asked[0].tools.toSorted()).toEqual(parent.briefing.tools.map(({ name }) => name).toSorted());
  expect(conversation.slice(-7)).toMatchObject([
    { role: "user", text: parent.history[0].request.content },
    { role: "assistant", text: "Which order?" },
    { role: "user", text: parent.history[2].request.content },
    { role: "assistant", call: "c00000004" },
    { role: "assistant", call: "c00000005" },
    { role: "tool", text: "Error: order not found" },
    { role: "tool", text: "4.0" },
  ]);
}

describe("an example has a fork's history, usage, a clean transfer and an unscored 503", { timeout: 180_000 }, () => {
  it.for([
    ["openai_agents_sdk.py", WIRES.responses],
    ["langgraph_agent.py", WIRES.chat],
    ["pydantic_ai_agent.py", WIRES.chat],
  ])("%s", async ([file, wire], { skip }) => {
    const remedy = "set TAVERNBENCH_EXAMPLES_PYTHON to an interpreter that has examples/requirements.txt";
    skip(!TAVERNBENCH_EXAMPLES_PYTHON && !CI, remedy);
    expect(TAVERNBENCH_EXAMPLES_PYTHON, remedy).toBeTruthy();
    const agent = ["--agent", join(ROOT, "examples", file), "--python", TAVERNBENCH_EXAMPLES_PYTHON];
    await expectToPlayForks(wire, () => agent);
  });

  it("ai-sdk.ts", () => expectToPlayForks(WIRES.chat, () => ["--agent", join(ROOT, "examples/ai-sdk.ts")]));
});

describe.skipIf(!TAVERNBENCH_TAU2_PYTHON)("a τ² agent class", { timeout: 300_000 }, () => {
  const python = ["--python", TAVERNBENCH_TAU2_PYTHON];
  const LLM_AGENT = ["--agent", "tau2:tau2.agent.llm_agent:LLMAgent", ...python];

  it("does the same, if it is τ²-bench's own", () =>
    expectToPlayForks(WIRES.chat, ({ url }) => [
      ...LLM_AGENT,
      ...["--model", "openai/gpt-4.1", "--base-url", `${url}/v1`, "--max-retries", "0"],
    ]));

  it("is refused without the model that it needs", async () => {
    const { code, stderr } = await box.run(["run", ...LLM_AGENT], { env: lab.env });
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/'llm'.*--model/) });
  });

  it("is found in the working directory, keeps its state, and gets the policy without our prompt", async () => {
    const source = `from tau2.agent.base_agent import HalfDuplexAgent
from tau2.data_model.message import AssistantMessage

class Counting(HalfDuplexAgent):
    def get_init_state(self, message_history=None):
        assert "policy>" not in self.domain_policy and self.domain_policy.endswith("Be brief.")
        return len(message_history)

    def generate_next_message(self, message, state):
        return AssistantMessage(role="assistant", content=f"Message {state}."), state + 2
`;
    writeFileSync(join(box.folder, "counting.py"), source);
    writeFileSync(join(box.folder, "added.md"), "Be brief.");
    const run = "run --scenario telecom --task-ids 0 --trials 1 --agent tau2:counting:Counting --instructions added.md";
    const { stdout, stderr } = await box.run([...run.split(" "), ...python, "--json"], { env: lab.env });
    expect(stdout, stderr).toContain("report");
    const { history } = await lab.client.getRun(JSON.parse(stdout).report.tasks[0].trials[0].run_id);
    const said = history.filter(({ actor }) => actor === "agent").map(({ request }) => request.content);
    expect(said.slice(0, 2)).toEqual(["Message 1.", "Message 3."]);
  });
});
