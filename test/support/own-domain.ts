import { OWN_BUILD } from "../../scenarios/tau/own/build.ts";
import { localRun } from "./local-run.ts";
import { calls } from "./service.ts";

// A team's own domain whose tools run in the test itself.

const ACCOUNTS = { A1: '{"owner":"ada","balance":100.0}', A2: '{"owner":"ada","balance":5}' };
const spec = (name, write, ...names) => ({
  name,
  write,
  description: "",
  parameters: { type: "object", properties: Object.fromEntries(names.map((one) => [one, {}])) },
});

/** What a runner would answer. `deposit` writes its balance as a float if the amount was written as one. */
export function runTool({ name, arguments: text, changes }) {
  const { account_id, amount } = JSON.parse(text);
  const record = new Map([...Object.entries(ACCOUNTS), ...changes.map((change) => change.slice(1))]).get(account_id);
  if (!record) return { output: "Error: no such account", error: true, changes: [] };
  if (name === "get_account") return { output: record, changes: [] };
  if (name === "close_account") return { output: "Closed.", changes: [["accounts", account_id, null]] };
  if (name === "freeze_account")
    return { output: "Frozen.", changes: [["accounts", account_id, record.replace("{", '{"frozen":true,')]] };
  if (record.includes("frozen")) return { output: "Error: it is frozen", error: true, changes: [] };
  const balance = `${JSON.parse(record).balance + amount}${text.includes(".0") ? ".0" : ""}`;
  const changed = `{"owner":"ada","balance":${balance},"hidden":"only in the records"}`;
  return { output: "Deposited.", changes: [["accounts", account_id, changed]] };
}

export const deposit = (amount, account_id = "A1") => calls("deposit", { account_id, amount });
export const freeze = (account_id) => calls("freeze_account", { account_id });
export const close = (account_id) => calls("close_account", { account_id });

function task(id, say, ...reference) {
  let changes = [];
  const actions = reference.map(({ name, arguments: given }) => {
    const action = { name, arguments: JSON.stringify(given) };
    const result = runTool({ ...action, changes });
    changes = [...changes, ...result.changes];
    return { ...action, result };
  });
  const script = { facts: {}, requests: [{ say, changes: actions.length }] };
  const instruction = `You are a customer of the bank. ${say}`;
  return { id, user_id: "ada", instruction, actions, outputs: [], reward_basis: ["DB", "COMMUNICATE"], script };
}

export function ownContent(policy = "Help the customer.") {
  return {
    scenario_id: "custom",
    edition: "tau2-bench",
    policy,
    domain: {
      name: "bank",
      tools_sha256: "a".repeat(64),
      records_sha256: "b".repeat(64),
      tools: [
        spec("get_account", false, "account_id"),
        spec("deposit", true, "account_id", "amount"),
        spec("freeze_account", true, "account_id"),
        spec("close_account", true, "account_id"),
      ],
    },
    tables: { accounts: Object.entries(ACCOUNTS) },
    splits: {
      base: [
        task("0", "Please deposit $20 in A1.", deposit(20)),
        task("1", "Please close A2.", close("A2")),
        task("2", "Please deposit $20 in A2, and close it.", deposit(20, "A2"), close("A2")),
        task("3", "Please deposit $20 in A2, and freeze it.", deposit(20, "A2"), freeze("A2")),
      ],
    },
  };
}

export function ownRun(task_id, { policy, content = ownContent(policy), rules, tools = runTool } = {}) {
  const scenario = OWN_BUILD.open({ id: "ds_test", content });
  const inputs = { ...scenario.defaultInputs, task_id, user: { kind: "recorded" }, ...(rules && { rules }) };
  return localRun(scenario, inputs, 0, tools);
}
