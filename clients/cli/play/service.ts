import type { PastAction, RunView } from "../../../protocol/action.ts";
import { STOP } from "../../../protocol/user.ts";
import type { Agent } from "../../../sdk/agent.ts";
import type { Client } from "../../../sdk/client.ts";
import { abortRun } from "../../runner/endings.ts";
import { bold, dim, printable, rows, wrap } from "../output.ts";
import type { Terminal } from "./terminal.ts";

const AGENT_HELP: [string, string][] = [
  ["any text", "Writes to the customer"],
  ["/TOOL {...}", 'Calls a tool, such as /get_user_details {"user_id": "first_last_1234"}'],
  ["/tools, /policy", "Shows those. It costs no action."],
  ["quit", "Gives up"],
];

/** A person as the support agent. */
export function personAsAgent(terminal: Terminal): Agent {
  let shown = -1;
  return {
    async act({ briefing, history, observation }) {
      const policy = briefing.instructions
        .split("\n")
        .map((line) => wrap(line))
        .join("\n");
      if (shown < 0) console.log(`\n${policy}\n\n${rows(AGENT_HELP, 2)}`);
      for (const past of history.slice(Math.max(shown, 0))) console.log(...seenByAgent(past));
      shown = history.length;

      for (;;) {
        const line = (await terminal.ask(`${observation.actions_left} left > `))?.trim();
        if (line === undefined) return null;
        const [, name, given = ""] = /^\/(\w+)\s*(.*)$/s.exec(line) ?? [];
        if (name === "policy") console.log(policy);
        else if (name === "tools")
          console.log(
            rows(
              briefing.tools.map((tool) => [
                tool.name,
                Object.keys(Object(tool.parameters.properties)).join(", ") || "(no arguments)",
              ]),
            ),
          );
        else if (name === "help" || line === "") console.log(rows(AGENT_HELP, 2));
        else return name ? { action: "call_tool", name, arguments: given } : { action: "respond", content: line };
      }
    },
  };
}

function seenByAgent({ actor, request, response }: PastAction): string[] {
  if (actor === "user") return [`${bold("Customer:")} ${wrap(String(request.content), 10)}\n`];
  const output = response.ok ? response.result.output : response.failure.details.output;
  return output ? [`${dim(printable(String(output)))}\n`] : [];
}

/** A person as the customer, who sees the agent's messages and none of its tool calls. */
export function personAsCustomer(
  terminal: Terminal,
  client: Client,
  instruction: string,
): (view: RunView) => Promise<void> {
  console.log(
    `\n${bold("You are the customer.")} ${wrap(instruction)}\n\n${dim("Write first. /done ends the conversation, and has it graded.")}\n`,
  );
  return async ({ run, history }) => {
    const heard = history.at(-1)?.request.content;
    if (heard !== undefined) console.log(`\n${bold("Agent:")} ${wrap(String(heard), 7)}\n`);
    const line = await terminal.ask("You: ");
    // The agent is not to blame for a customer who walks off.
    if (line === null)
      await abortRun(client, run.id, { reason: "infrastructure", detail: "The person who played the customer left." });
    else
      await client.act(run.id, {
        action: "respond",
        actor: "user",
        content: line.trim().toLowerCase() === "/done" ? STOP : line,
      });
  };
}
