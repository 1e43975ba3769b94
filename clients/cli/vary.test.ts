import { Command } from "commander";
import { expect, it } from "vitest";
import { addAgentFlags } from "./agent/flags.ts";
import { conditionsOf, varyToRepeat } from "./vary.ts";

it.each([
  ["agent-url=https://a.test/one,https://a.test/two", "https://a.test/two"],
  ["--Agent_URL=https://a.test/one,https://a.test/two?code=hush", "THE SAME URLS"],
  ["agent-command=python a.py,python a.py --key hush", "THE SAME COMMANDS"],
])("repeats --vary %s without a key", (axis, shown) => {
  expect(varyToRepeat({ vary: [axis] })).toContain(shown);
  expect(varyToRepeat({ vary: [axis] })).not.toContain("hush");
});

it("gives each varied agent the flags that are for it, and a τ² agent class its model", () => {
  const given = { vary: ["agent=flaky,react,tau2:team:Agent"], model: "openai/gpt-4o", slipRate: 0.5 };
  const conditions = conditionsOf(given, addAgentFlags(new Command()));
  expect(conditions.map(({ flags: { agent, model, slipRate } }) => ({ agent, model, slipRate }))).toEqual([
    { agent: "flaky", slipRate: 0.5 },
    { agent: "react", model: "openai/gpt-4o" },
    { agent: "tau2:team:Agent", model: "openai/gpt-4o" },
  ]);
});
