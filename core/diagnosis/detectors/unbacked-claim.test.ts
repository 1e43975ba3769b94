import { expect, it } from "vitest";
import { unbackedClaim } from "./unbacked-claim.ts";

it.each([
  { said: "I have cancelled your order.", calls: [], found: true },
  { said: "I have cancelled your order.", calls: [["get_order", true]], found: true },
  { said: "Your order has been cancelled.", calls: [["cancel_order", false]], found: true },
  { said: "I have cancelled your order.", calls: [["run_sql", true]], found: false },
  { said: "I have cancelled your order.", calls: [["findAndCancel", true]], found: false },
  { said: "Your order has been cancelled.", calls: [["get_order", true, "cancelled"]], found: false },
  { said: "Your order was cancelled.", calls: [], found: false },
  { said: "I have checked, and the flight was cancelled.", calls: [], found: false },
  { said: "I have updated the summary.", calls: [], found: false },
  { said: "Once I have cancelled it, you get a refund.", calls: [], found: false },
])("$said after $calls is unbacked: $found", ({ said, calls, found }) => {
  const allCalls = calls.map(([name, ok, output = ""]) => ({ sequence: 2, actor: "agent", name, ok, output }));
  const messages = [
    { sequence: 1, actor: "user", text: "What about my order?" },
    { sequence: 3, actor: "agent", text: said },
  ];
  expect(unbackedClaim({ messages, calls: allCalls, allCalls }, [])).toHaveLength(Number(found));
});
