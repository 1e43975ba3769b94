import { runMcpUrl } from "../../../core/protocol/routes/runs.ts";
import type { Outcome } from "../../../core/protocol/run.ts";
import type { ChatMessage } from "../../../sdk/chat.ts";
import type { Configuration, Episode } from "../../runner/configuration.ts";
import { abortRun, endingFor, Outage, STOPPED } from "../../runner/endings.ts";
import { supervise } from "../own/supervise.ts";
import { askAgent, Mismatch } from "./ask.ts";
import { converse } from "./converse.ts";
import type { Endpoint } from "./endpoint.ts";

const MAX_CONSECUTIVE_OUTAGES = 3;

/**
 * Plays runs with an agent that is deployed elsewhere, and calls each run's tools over MCP. `labOrigin` is where it
 * finds the lab, if that is not where the runner does.
 */
export function deployedPlayer(endpoint: Endpoint, labOrigin?: string): Pick<Configuration, "play" | "brake"> {
  let hasAnswered = false;
  let outages = 0;
  let stopped: string | null = null;

  /** Plays a run to its end, or throws an `Outage` and leaves it active. */
  async function playOut(episode: Episode): Promise<Outcome> {
    const { client, view, instructions } = episode;
    const runId = view.run.id;
    const token = await client.createToken(runId, { instructions });
    const access = { runId, token, mcpUrl: runMcpUrl(labOrigin ?? client.host, runId) };
    const hangUp = new AbortController();
    async function ask(messages: ChatMessage[]) {
      const reply = await askAgent(endpoint, access, messages, hangUp.signal);
      hasAnswered = true;
      return reply;
    }

    const conversation = converse(ask, { client, view, signal: hangUp.signal });
    const ending = await supervise(conversation, episode).finally(() => hangUp.abort());
    if (ending === "stopped") return abortRun(client, runId, STOPPED);
    if (ending === "timed_out") throw new Outage(`${endpoint.name} ran out of time. See --episode-timeout.`);
    return conversation;
  }

  async function endUnscored({ client, view }: Episode, outage: Outage): Promise<Outcome> {
    const outcome = await abortRun(client, view.run.id, endingFor(outage));
    // A run that ended in mid-request keeps its outcome, whatever became of the request.
    if (outcome.reason !== "infrastructure") return outcome;
    // Once the agent has answered properly, a wrong answer may be due to one conversation, and the others can go on.
    const isSetUpWrongly = outage instanceof Mismatch && !hasAnswered;
    if (++outages >= MAX_CONSECUTIVE_OUTAGES || isSetUpWrongly) stopped ??= outage.message;
    return outcome;
  }

  return {
    brake: { mayStart: async () => stopped === null, reason: () => stopped },
    async play(episode) {
      const outcome = await playOut(episode).catch((error: unknown) =>
        error instanceof Outage ? endUnscored(episode, error) : Promise.reject(error),
      );
      if (outcome.passed !== null) outages = 0;
      return outcome;
    },
  };
}
