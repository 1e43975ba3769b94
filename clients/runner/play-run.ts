import type { Action, Receipt, RunView } from "../../protocol/action.ts";
import { maskCredentials } from "../../protocol/credentials.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { AbortRequest, Outcome } from "../../protocol/run.ts";
import type { Client } from "../../sdk/client.ts";
import { TypedError } from "../../sdk/errors.ts";
import type { Agent } from "../agents/agent.ts";

export interface PlayOptions {
  /** The agent's own time in one run. Waiting for the lab is not counted, so a slow lab never fails an agent. */
  timeoutMs: number;
  /** Ends the run unscored. */
  signal: AbortSignal;
}

/** Short of the lab's idle deadline, at which a hung agent's run would end unscored. */
const LONGEST_TURN_MS = LIMITS.idleMs - 5 * 60_000;
const STOPPED: AbortRequest = { reason: "infrastructure", detail: "The runner was stopped." };
const HUNG: AbortRequest = { reason: "agent_failed", detail: "The agent ran out of time." };

type Turn = { action: Action } | { abort: AbortRequest };

/** Lets an agent play a run to its end. It throws only when the lab fails, and then the run is left active. */
export async function playRun(
  client: Client,
  start: RunView,
  agent: Agent,
  { timeoutMs, signal }: PlayOptions,
): Promise<Outcome> {
  const { id } = start.run;
  let view = start;
  let leftMs = timeoutMs;
  try {
    while (view.run.status === "active") {
      const beganMs = performance.now();
      const turn = await takeTurn(agent, view, Math.min(leftMs, LONGEST_TURN_MS), signal);
      leftMs -= performance.now() - beganMs;
      if ("abort" in turn) return (await client.abort(id, turn.abort)).outcome;
      view = withReceipt(view, turn.action, await client.act(id, turn.action));
    }
    return view.run.outcome;
  } catch (error) {
    if (!(error instanceof TypedError)) throw error;
    // The lab ended it, or another runner did.
    if (error.code === "run_terminal") return (await client.getRun(id)).run.outcome;
    // The lab would not take what the agent sent.
    if (error.status === 400 || error.status === 413) return (await client.abort(id, agentFailed(error))).outcome;
    throw error;
  }
}

function takeTurn(agent: Agent, view: RunView, limitMs: number, signal: AbortSignal): Promise<Turn> {
  if (signal.aborted) return Promise.resolve({ abort: STOPPED });
  if (limitMs <= 0) return Promise.resolve({ abort: HUNG });

  const { promise, resolve } = Promise.withResolvers<Turn>();
  const timer = setTimeout(resolve, limitMs, { abort: HUNG });
  const stop = () => resolve({ abort: STOPPED });
  signal.addEventListener("abort", stop);
  (async () => agent.act(view))().then(
    (action) => resolve(action ? { action } : { abort: {} }),
    (error: unknown) => resolve({ abort: agentFailed(error) }),
  );
  return promise.finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  });
}

function agentFailed(why: unknown): AbortRequest {
  const detail = maskCredentials(why instanceof Error ? why.message : String(why));
  return { reason: "agent_failed", detail: detail.slice(0, LIMITS.noteChars) };
}

function withReceipt(
  view: RunView,
  request: Action,
  { action_sequence, response, observation, outcome }: Receipt,
): RunView {
  return {
    ...view,
    run: { ...view.run, status: outcome.status, outcome, action_count: action_sequence },
    observation,
    history: [...view.history, { action_sequence, actor: "agent", request, response, observation }],
  };
}
