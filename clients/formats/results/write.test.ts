import { expect, it } from "vitest";
import { loads } from "../../../scenarios/tau/python/json.ts";
import { BYE, calls, hears, inSecondEdition, says, serviceRun } from "../../../test/support/service.ts";
import { historyLength, readTau2Tasks } from "../datasets/tau2-tasks.ts";
import { firstEditionResult } from "./write-first-edition.ts";
import { secondEditionResults, simulationEntry } from "./write-second-edition.ts";

const LOOK = calls("get_order_details", { order_id: "#W2611340" });
const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
const SET = {
  scenario_id: "retail",
  trials: 1,
  max_actions: 200,
  user: { kind: "recorded" },
  agent_metadata: {},
  settings: {},
};

function evidenceOf(played, origin = "live") {
  const diagnosis = played.end();
  return { run: { ...played.view().run, origin }, trace: played.trace, review: { diagnosis } };
}
const inSecond = (task = {}) => serviceRun("retail", 0, inSecondEdition("retail", task));
const textOf = (evidence) => secondEditionResults(SET, [simulationEntry(evidence)]);
const simulationOf = (evidence) => JSON.parse(textOf(evidence)).simulations[0];

it.each([
  ["import", /^As it was\.$/],
  ["live", /"order_id"/],
  ["fork", /"order_id"/],
])("writes a recorded output only for an import, and this run's origin is %s", (origin, output) => {
  const moves = [hears("Hi."), { ...LOOK, recorded_output: "As it was." }, BYE];
  const { traj } = firstEditionResult(evidenceOf(serviceRun("retail", 0).play(...moves), origin));
  const { messages } = simulationOf(evidenceOf(inSecond().play(...moves), origin));
  for (const written of [traj, messages]) expect(written.find(({ role }) => role === "tool").content).toMatch(output);
});

it("gives an import the duration and the customer's model that its file had", () => {
  const evidence = evidenceOf(inSecond().play(hears("Hi."), BYE), "import");
  evidence.run.settings = { recorded_seconds: "26.5" };
  const text = secondEditionResults({ ...SET, settings: { user_model: "tiny" } }, [simulationEntry(evidence)]);
  expect(JSON.parse(text)).toMatchObject({ info: { user_info: { llm: "tiny" } }, simulations: [{ duration: 26.5 }] });
});

it("writes a task that reads back the same, and starts its simulation with the history", () => {
  const source = String.raw`[{"id": "0", "user_scenario": {"persona": "Curt.\n\n\tVery.", "instructions": {"domain": "retail", "known_info": "Instructions:\nNone."}},
    "initial_state": {"initialization_data": {"agent_data": {"products": {"7001000002": {"variants": {"7101000022": {"price": 2.0}, "7101000021": {"price": 1}}}}}},
      "message_history": [{"role": "user", "content": "Hi."}, {"role": "assistant", "tool_calls": [{"name": "calculate", "arguments": {"expression": 1.0}}]}, {"role": "tool", "content": "Error: No.", "error": true}]},
    "evaluation_criteria": {"actions": [{"name": "calculate", "arguments": {"expression": 10.0}, "compare_args": []}], "communicate_info": ["4"]}}]`;
  const [task] = readTau2Tasks(loads(source), "source");
  const text = textOf(evidenceOf(inSecond(task).play(says("It is 4."), BYE)));
  expect(readTau2Tasks(loads(text).get("tasks"), "written")).toEqual([task]);
  const { info, simulations } = JSON.parse(text);
  expect(simulations[0].messages.slice(historyLength(task)).map(({ content }) => content)).toEqual([
    "It is 4.",
    BYE.content,
  ]);
  expect(info.environment_info.policy).toBe(inSecondEdition("retail").content.policy);
});

it("puts the calls of one message together, and gives only the figures that the run has", () => {
  const usage = { input_tokens: 7, output_tokens: 2, cost_microusd: 1500 };
  const moves = [hears("Hi."), { ...LOOK, content: "Looking.", usage }, { ...CANCEL, same_message: true }, BYE];
  expect(simulationOf(evidenceOf(inSecond().play(...moves)))).toMatchObject({
    termination_reason: "user_stop",
    agent_cost: 0.0015,
    user_cost: null,
    reward_info: { reward: 1, db_check: { db_match: true }, reward_breakdown: { DB: 1, COMMUNICATE: 1 } },
    messages: [
      { role: "assistant", content: "Hi! How can I help you today?" },
      { role: "user", cost: null, usage: null },
      {
        content: "Looking.",
        tool_calls: [{ id: "call_2_0" }, { id: "call_2_1" }],
        usage: { prompt_tokens: 7, completion_tokens: 2 },
      },
      { role: "tool", id: "call_2_0", error: false },
      { role: "tool", id: "call_2_1", error: false },
      { role: "user", turn_idx: 5 },
    ],
  });
});

it("writes the judge's verdict as a check and not as a message, and none if it was not asked", () => {
  const task = { reward_basis: ["DB", "NL_ASSERTION"], nl_assertions: ["Polite."] };
  const verdicts = [{ assertion: "Polite.", met: false, reasoning: "Curt." }];
  const judged = simulationOf(evidenceOf(inSecond(task).play(CANCEL, BYE).judge(verdicts)));
  expect(judged.messages.at(-1).content).toBe(BYE.content);
  expect(judged.reward_info.nl_assertions).toEqual([{ nl_assertion: "Polite.", met: false, justification: "Curt." }]);
  const { reward_info } = simulationOf(evidenceOf(inSecond(task).play(BYE)));
  expect(reward_info.nl_assertions).toBeNull();
  expect(reward_info.reward_breakdown).toEqual({ DB: 0 });
});

it("keeps a malformed action from becoming a call that works", () => {
  const { messages, termination_reason } = simulationOf(evidenceOf(inSecond().play({ ...CANCEL, arguments: "{" })));
  expect(messages.slice(1)).toMatchObject([{ tool_calls: [{ name: "malformed_action" }] }, { error: true }]);
  expect(termination_reason).toBe("agent_error");
});
