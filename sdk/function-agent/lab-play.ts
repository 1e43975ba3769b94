import type { RunView } from "../../core/protocol/action.ts";
import type { Outcome } from "../../core/protocol/run.ts";
import type { Client } from "../client.ts";
import { TypedError } from "../errors.ts";
import { isOutage, OUTAGE_EXIT_CODE } from "./outages.ts";
import { type AgentFunction, type AgentTool, type RunLink, Turns } from "./turns.ts";

type Lab = Pick<Client, "abort" | "act" | "getRun">;

/** Returns a run's tools as functions. The call that ends the run throws `RunEnded`, as does any later one. */
export function runTools(client: Lab, { run, briefing }: Pick<RunView, "run" | "briefing">): AgentTool[] {
  return new Turns(linkTo(client, run.id), briefing).tools;
}

/**
 * Has a function play a run to its end, and returns the outcome. An outage leaves the run unscored. Any other error
 * fails the run, and is thrown again.
 */
export async function playAgent(client: Lab, id: string, agent: AgentFunction): Promise<Outcome> {
  const { run, briefing } = await client.getRun(id);
  try {
    if (run.status === "active") await new Turns(linkTo(client, id), briefing).play(agent);
  } catch (error) {
    const reason = isOutage(error) ? "infrastructure" : "agent_failed";
    // The error's message could hold a key, so only its name is recorded.
    await client.abort(id, { reason, detail: error instanceof Error ? error.name : null }).catch((refusal) => {
      // A run's token may not give a reason, but the runner that made the token reads the exit code.
      const { process } = globalThis as { process?: { env: Record<string, unknown>; exit(code: number): never } };
      if (!process?.env.TAVERNBENCH_RUN_ID) throw refusal;
      if (reason === "agent_failed") return;
      console.error(error);
      process.exit(OUTAGE_EXIT_CODE);
    });
    if (reason === "agent_failed") throw error;
  }
  const { run: now } = await client.getRun(id);
  return (now.status === "active" ? await client.abort(id) : now).outcome;
}

function linkTo(client: Lab, id: string): RunLink {
  return {
    view: () => client.getRun(id),
    async act(request) {
      try {
        const receipt = await client.act(id, request);
        return receipt.outcome.status === "active" ? { ...receipt, request } : null;
      } catch (error) {
        if (error instanceof TypedError && error.code === "run_terminal") return null;
        throw error;
      }
    },
  };
}
