import { evaluate } from "./python/calculate.ts";
import { floatText, round2 } from "./python/numbers.ts";
import { asText, type Value } from "./python/values.ts";
import { fail, type Tool, text, tool } from "./tool.ts";

export const PROFILE = "get_user_details";
/** In the first edition, calling this tool ends the run. */
export const TRANSFER = "transfer_to_human_agents";

export function profileTool(notFound: (id: Value) => never): Tool {
  return tool({
    name: PROFILE,
    kind: "read",
    description: "Look up a customer's profile, with their payment methods and the ids of what they have bought.",
    parameters: { user_id: text("The customer's id, such as first_last_1234.") },
    run: (db, { user_id }) => db.text("users", user_id) ?? notFound(user_id),
  });
}

export const COMMON_TOOLS: Tool[] = [
  tool({
    name: "calculate",
    kind: "other",
    description: "Work out an arithmetic expression, to two decimal places.",
    parameters: { expression: text("Numbers, brackets, spaces and + - * /, such as (120 - 35.5) * 2.") },
    run(_db, { expression }) {
      if (/[^\d +\-*/().]/.test(asText(expression))) fail("invalid characters in expression");
      return floatText(round2(evaluate(asText(expression))));
    },
  }),
  profileTool(() => fail("user not found")),
  tool({
    name: "think",
    kind: "other",
    description: "Write down your reasoning. Nobody reads it, it returns nothing, and it changes nothing.",
    parameters: { thought: text("What you are working out.") },
    run: () => "",
  }),
  tool({
    name: TRANSFER,
    kind: "other",
    description: "Hand the customer over to a person, which ends the conversation. Only for what your tools cannot do.",
    parameters: { summary: text("What the customer needs, in brief.") },
    run: () => "Transfer successful",
  }),
];
