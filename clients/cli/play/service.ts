import { outputOf, type PastAction, type RunView } from "../../../core/protocol/action.ts";
import type { TaskContext } from "../../../scenarios/tau/domain.ts";
import { STOP } from "../../../scenarios/tau/signals.ts";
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

/** Lets the person at the terminal play the support agent. */
export function personAsAgent(terminal: Terminal): Agent {
  let shownActions = -1;
  return {
    async act({ briefing, history, observation }) {
      const policy = briefing.instructions
        .split("\n")
        .map((line) => wrap(line))
        .join("\n");
      if (shownActions < 0) console.log(`\n${policy}\n\n${rows(AGENT_HELP, 2)}`);
      for (const past of history.slice(Math.max(shownActions, 0))) console.log(...seenByAgent(past));
      shownActions = history.length;

      for (;;) {
        const line = (await terminal.ask(`${observation.actions_left} left > `))?.trim();
        if (line === undefined) return null;
        const [name, given] = parseSlashCommand(line);
        if (name === "policy") console.log(policy);
        else if (name === "tools")
          console.log(toolRows(briefing.tools.map(({ name, parameters }) => [name, Object(parameters.properties)])));
        else if (name === "help" || line === "") console.log(rows(AGENT_HELP, 2));
        else return name ? { action: "call_tool", name, arguments: given } : { action: "respond", content: line };
      }
    },
  };
}

function seenByAgent(past: PastAction): string[] {
  return past.actor === "user"
    ? [`${bold("Customer:")} ${wrap(String(past.request.content), 10)}\n`]
    : outputLines(past);
}

function outputLines({ response }: PastAction): string[] {
  const output = outputOf(response);
  return output ? [`${dim(printable(output))}\n`] : [];
}

function parseSlashCommand(line: string): [name: string | undefined, given: string] {
  const [, name, given = ""] = /^\/(\w+)\s*(.*)$/s.exec(line) ?? [];
  return [name, given];
}

function toolRows(tools: [name: string, parameters: object][]): string {
  return rows(tools.map(([name, parameters]) => [name, Object.keys(parameters).join(", ") || "(no arguments)"]));
}

/** Lets the person at the terminal play the customer, who sees the agent's messages and none of its tool calls. */
export function personAsCustomer(
  terminal: Terminal,
  client: Client,
  { domain: { userTools }, task }: TaskContext,
): (view: RunView) => Promise<void> {
  const phone = userTools ? " /tools lists what your phone can do, such as /check_status_bar." : "";
  const help = dim(`Write first. /done ends the conversation, and has it graded.${phone}`);
  console.log(`\n${bold("You are the customer.")} ${wrap(task.instruction)}\n\n${help}\n`);
  for (const { actor, content = "" } of task.history?.filter(({ calls }) => !calls) ?? []) {
    console.log(`${bold(actor === "agent" ? "Agent:" : "You:")} ${wrap(content, 7)}\n`);
  }
  let shownActions = 0;
  return async ({ run, history }) => {
    const last = history.length > shownActions ? history.at(-1) : undefined;
    shownActions = history.length;
    if (last?.actor === "agent") console.log(`\n${bold("Agent:")} ${wrap(String(last.request.content), 7)}\n`);
    else if (last) console.log(...outputLines(last));

    const line = await terminal.ask("You: ");
    const [name, given] = parseSlashCommand(line?.trim() ?? "");
    const isCall = userTools && name && name.toLowerCase() !== "done";
    // The agent is not to blame for a customer who walks off.
    if (line === null)
      await abortRun(client, run.id, { reason: "infrastructure", detail: "The person who played the customer left." });
    else if (isCall && name === "tools") console.log(toolRows(userTools.map((tool) => [tool.name, tool.parameters])));
    else if (isCall) await client.act(run.id, { action: "call_tool", actor: "user", name, arguments: given });
    else
      await client.act(run.id, {
        action: "respond",
        actor: "user",
        content: line.trim().toLowerCase() === "/done" ? STOP : line,
      });
  };
}
