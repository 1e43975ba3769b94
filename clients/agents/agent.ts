import type { Action, RunView } from "../../protocol/action.ts";
import type { AgentMetadata, Outcome } from "../../protocol/run.ts";
import type { Client } from "../../sdk/client.ts";

export interface Agent {
  metadata: AgentMetadata;
  /** The next action, or null to give up. */
  act(view: RunView): Action | null | Promise<Action | null>;
}

/** Lets `agent` play one fresh run to its end. */
export async function playRun(
  client: Client,
  scenarioId: string,
  agent: Agent,
): Promise<{ runId: string; outcome: Outcome }> {
  const { run, briefing, observation } = await client.startRun({
    scenario_id: scenarioId,
    agent_metadata: agent.metadata,
  });
  const view: RunView = { run, briefing, observation, history: [] };
  let { outcome } = run;
  while (outcome.status === "active") {
    const request = await agent.act(view);
    if (request === null) return { runId: run.id, outcome: (await client.abort(run.id)).outcome };

    const receipt = await client.act(run.id, request);
    const { action_sequence, response } = receipt;
    view.observation = receipt.observation;
    view.history.push({ action_sequence, actor: "agent", request, response, observation: receipt.observation });
    outcome = receipt.outcome;
  }
  return { runId: run.id, outcome };
}
