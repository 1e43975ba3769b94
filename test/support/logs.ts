export const user = (content) => ({ role: "user", content });
export const agent = (content) => ({ role: "assistant", content });

/** A call and its result, as OpenAI's chat API has them. */
export function called(name, given, output) {
  const written = typeof given === "string" ? given : JSON.stringify(given);
  return [
    { role: "assistant", content: null, tool_calls: [{ id: "c", function: { name, arguments: written } }] },
    { role: "tool", tool_call_id: "c", content: output },
  ];
}

export const jsonLines = (entries) => `${entries.map((entry) => JSON.stringify(entry)).join("\n")}\n`;

const chat = (task_id, trial, passed, ...messages) => ({
  task_id,
  trial,
  passed,
  messages: [{ role: "system", content: "You help a shop's customers." }, ...messages.flat()],
});
const lookup = called("get_order", { id: "A1" }, '{"status": "pending"}');

export const CONVERSATIONS = [
  chat(
    "cancel",
    0,
    false,
    user("Cancel A1."),
    called("cancel_order", { id: "A1" }, "Error: locked"),
    agent("I have cancelled your order."),
  ),
  chat(
    "cancel",
    1,
    false,
    user("Cancel A1."),
    called("get_order", '{"id": ', "Error: bad JSON"),
    lookup,
    lookup,
    lookup,
    lookup,
  ),
  chat("refund", 0, true, user("Refund $20."), called("refund", { amount: 20 }, "ok"), agent("I have refunded $20.")),
  chat("refund", 1, false, user("Refund $20."), called("refund", { amount: 2000 }, "ok"), agent("It's done.")),
];

export const RULES = `- code: large_refund
  policy: Refunds over $100 need a supervisor.
  tools: [refund]
  forbid: args.amount > 100
- code: closed_account
  policy: Close an account only once the customer confirms.
  tools: [close_account]
  forbid: "!confirmed"
- code: was_rude
  policy: Be polite.
  judge: true
`;
