import { describe, expect, it } from "vitest";
import { historyLength, readTau2Tasks } from "../../clients/formats/datasets/tau2-tasks.ts";
import { speakAsCustomer } from "../../models/customer.ts";
import { judge } from "../../models/judge.ts";
import { playOut } from "../../test/support/local-run.ts";
import { BYE, calls, hears, inSecondEdition, says, serviceRun, userCalls } from "../../test/support/service.ts";
import { playerOf } from "./baselines/index.ts";
import { loadDataset, taskContext } from "./dataset.ts";
import { findDatasetFault } from "./dataset-check.ts";
import { fromPlain } from "./python/values.ts";
import { customerService } from "./scenario.ts";
import { telecom } from "./telecom/index.ts";

const ORDER = { order_id: "#W2611340" };
const CANCEL = { name: "cancel_pending_order", arguments: { ...ORDER, reason: "ordered by mistake" } };
const agent = (content) => ({ role: "assistant", content });
const user = (content) => ({ role: "user", content });
const called = (role, call, content = "ok", error = false) => [
  { role, tool_calls: [call] },
  { role: "tool", content, error },
];

/** A data set whose first task is read from τ²-bench's form, and whose second has no initial state. */
function dataWith(initial_state, evaluation_criteria = { actions: [] }, domainId = "retail") {
  const { domain, content } =
    domainId === "telecom" ? { domain: telecom, content: telecom.sample() } : inSecondEdition(domainId);
  const plain = { id: "plain", user_scenario: { instructions: "Ask." }, evaluation_criteria };
  const tasks = readTau2Tasks(fromPlain([{ ...plain, id: "own", initial_state }, plain]), "tasks.json");
  return { domain, content: { ...content, splits: { base: tasks } }, task: undefined };
}
const start = (data, position = 0) => serviceRun(data.domain.id, position, data);
const faultIn = ({ domain, content }) => findDatasetFault(domain, content);
const outputOf = (run, action) => {
  const { response } = run.play(action).view().history.at(-1);
  return (response.result ?? response.failure.details).output;
};

describe("a task's own data", () => {
  const [userId, userText] = inSecondEdition("retail").content.tables.users[0];
  const known = JSON.parse(userText);
  const withData = (agent_data, criteria?) => dataWith({ initialization_data: { agent_data } }, criteria);

  it("is merged key by key, adds records that a search finds, and reaches no other task", () => {
    const added = { ...known, user_id: "new_one_100", email: "new@example.com" };
    const data = withData({ users: { [userId]: { address: { city: "Elsewhere" }, orders: [] }, new_one_100: added } });
    const shared = { ...data, dataset: loadDataset({ id: "ds_test", content: data.content }) };
    const search = calls("find_user_id_by_email", { email: added.email });
    expect(faultIn(data)).toBeNull();
    expect(JSON.parse(outputOf(start(shared), calls("get_user_details", { user_id: userId })))).toEqual({
      ...known,
      address: { ...known.address, city: "Elsewhere" },
      orders: [],
    });
    expect(outputOf(start(shared), search)).toBe("new_one_100");
    expect(outputOf(start(shared, 1), search)).toMatch(/not found/);
  });

  it("holds for the reference too", () => {
    const data = withData({ orders: { [ORDER.order_id]: { status: "delivered" } } }, { actions: [CANCEL] });
    expect(start(data).play(BYE).end().passed).toBe(true);
    expect(start(data, 1).play(BYE).end().passed).toBe(false);
  });

  it("replaces a telecom table whole, merges into the phone, and brings the two into agreement", () => {
    const lines = telecom.sample().tables.lines.map(([, text]) => JSON.parse(text));
    const [line, gone] = [{ ...lines[0], data_used_gb: 999 }, lines.at(-1)];
    const user_data = { device: { data_saver_mode: true }, surroundings: { phone_number: line.phone_number } };
    const data = dataWith({ initialization_data: { agent_data: { lines: [line] }, user_data } }, undefined, "telecom");
    expect(faultIn(data)).toBeNull();
    expect(outputOf(start(data), userCalls("run_speed_test"))).toMatch(/No Connection/);
    expect(outputOf(start(data), userCalls("check_data_restriction_status"))).toMatch(/is ON/);
    expect(outputOf(start(data), calls("get_details_by_id", { id: gone.line_id }))).toMatch(/not found/);
  });

  it.each([
    [{ agent_data: { carts: {} } }, /task own: in its own data, the agent's database has no table "carts"/],
    [{ agent_data: { users: [] } }, /in its own data, invalid users: expected an object/],
    [{ agent_data: { orders: { [ORDER.order_id]: { user_id: "nobody" } } } }, /there is no user nobody/],
    [{ agent_data: { users: { [userId]: { email: "x".repeat(600_000) } } } }, /over 512 KiB/],
    [{ user_data: { device: {} } }, /retail's customer has no database/],
  ])("is refused in case %#", (initialization_data, fault) => {
    expect(faultIn(dataWith({ initialization_data }))).toMatch(fault);
  });
});

describe("a task's history", () => {
  const withHistory = (message_history, criteria?, domainId?) => dataWith({ message_history }, criteria, domainId);
  const CANCELLED = [user("Cancel it."), ...called("assistant", CANCEL), agent("You get 42 back.")];
  const TOGGLE = { name: "toggle_data_saver_mode", arguments: {} };

  it.each([
    [[agent("Hello."), user("Help.")], "agent"],
    [[user("Help."), agent("How?")], "user"],
    [[user("Help."), ...called("assistant", { name: "get_details_by_id", arguments: { id: "L1" } })], "agent"],
    [[user("Help."), agent("Try it."), ...called("user", TOGGLE)], "user"],
  ])("gives the turn by its last message in case %#, and costs no steps", (history, turn) => {
    const data = withHistory(history, undefined, "telecom");
    expect(start(data).view().observation).toMatchObject({ turn, message: "Help.", actions_left: 200 });
    expect(data.content.splits.base.map(historyLength)).toEqual([history.length, 0]);
  });

  it("has its writes made for the run and for the reference", () => {
    const run = start(withHistory(CANCELLED));
    expect(outputOf(run, calls("get_order_details", ORDER))).toContain('"status": "cancelled"');
    expect(run.play(BYE).end().passed).toBe(true);
  });

  it.each([
    ["an answer in it", { communicate_info: ["42"] }, true],
    ["the greeting that it replaces", { communicate_info: ["help you today"] }, false],
    ["the customer's words", { communicate_info: ["cancel it"] }, false],
    ["a call in it", { actions: [CANCEL], reward_basis: ["ACTION"] }, true],
  ])("is graded as upstream does, for %s", (_name, criteria, passed) => {
    expect(start(withHistory(CANCELLED, criteria)).play(BYE).end().passed).toBe(passed);
  });

  it("is shown to each side without the other's calls, and to the judge whole", async () => {
    const lookUp = { name: "get_details_by_id", arguments: { id: "L1" } };
    const history = [
      user("Slow."),
      ...called("assistant", lookUp, "LINE"),
      agent("Try."),
      ...called("user", TOGGLE, "PHONE"),
    ];
    const { domain, content } = withHistory(history, undefined, "telecom");
    const scenario = customerService(domain, loadDataset({ id: "ds_test", content }));
    const inputs = scenario.defaultInputs;
    const asked = [];
    const ask = async (question) => asked.push(JSON.stringify(question.messages)) && { text: "Done.", calls: [] };
    await speakAsCustomer({ kind: "llm" }, scenario.user.brief(inputs), [], ask);
    await judge(scenario.judge.brief(inputs), [], ask);
    const seenIn = (text) => text.match(/Slow\.|LINE|Try\.|PHONE/g);
    expect(seenIn(scenario.briefing(inputs).instructions)).toEqual(["Slow.", "LINE", "Try."]);
    expect(seenIn(asked[0])).toEqual(["Slow.", "Try.", "PHONE"]);
    expect(seenIn(asked[1])).toEqual(["Slow.", "LINE", "Try.", "PHONE"]);
  });

  it("is where the scripted customer goes on from", () => {
    const history = [
      { actor: "agent", content: "Hi! How can I help you today?" },
      { actor: "user", content: "Cancel my order." },
      { actor: "agent", content: "What is your email address?" },
    ];
    const { domain, content } = inSecondEdition("retail", { history });
    const run = serviceRun("retail", 0, { domain, content, kind: "scripted" });
    expect(run.view().observation.message).toMatch(/^My email is/);
    const context = taskContext(domain, loadDataset({ id: "ds_test", content }), { task_id: "0" });
    expect(
      playOut(
        run,
        playerOf(context, (right) => right),
      ).passed,
    ).toBe(true);
  });

  it("replays when the agent has the first action", () => {
    const run = start(withHistory([user("Cancel it.")], { actions: [CANCEL] }));
    expect(run.play(calls(CANCEL.name, CANCEL.arguments), says("Done."), hears("###STOP###")).end().passed).toBe(true);
  });

  it.each([
    [
      [user("Hi."), { role: "assistant", tool_calls: [CANCEL] }],
      /task 0: "message_history\[1\]" has a call with no result/,
    ],
    [[{ role: "tool", content: "ok" }], /follows no call/],
    [[user(" ")], /neither text nor a call/],
    [[{ role: "system", content: "Rules." }], /should be "assistant" or "user" or "tool", and is "system"/],
  ])("is not read in case %#", (history, message) => {
    expect(() => withHistory(history)).toThrow(message);
  });

  it.each([
    [[user("###STOP###")], /ends with the customer leaving/],
    [
      [...CANCELLED, ...called("assistant", CANCEL)],
      /earlier call of cancel_pending_order fails with "Error: Non-pending/,
    ],
    [called("assistant", CANCEL, "Error: No.", true), /succeeds, but is recorded as failing/],
  ])("is refused in case %#", (history, fault) => {
    expect(faultIn(withHistory(history))).toMatch(fault);
  });

  it("may hold a write that failed", () => {
    expect(faultIn(withHistory([...CANCELLED, ...called("assistant", CANCEL, "Error: No.", true)]))).toBeNull();
  });
});
