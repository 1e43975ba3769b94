import type { Receipt, RunView } from "../../core/protocol/action.ts";
import type { AbortRequest, Outcome } from "../../core/protocol/run.ts";
import type { Agent } from "../../sdk/agent.ts";
import { TypedError } from "../../sdk/errors.ts";
import type { Action } from "../../sdk/wire.ts";
import type { Episode } from "./configuration.ts";
import { abortRun, endingFor, LONGEST_TURN_MS, OUT_OF_TIME, STOPPED } from "./endings.ts";

const TIMED_OUT = endingFor(OUT_OF_TIME);

type Turn = { action: Action } | { abort: AbortRequest };

/** Lets an agent play a run to its end. Only its own turns count against `timeoutMs`, so a slow lab never fails it. */
export async function playRun(agent: Agent, { client, view, timeoutMs, signal, playUser }: Episode): Promise<Outcome> {
  const { id } = view.run;
  // The first view's briefing may hold added instructions, which a view that is fetched later lacks.
  const { briefing } = view;
  let remainingMs = timeoutMs;
  while (view.run.status === "active") {
    if (playUser && view.observation.turn === "user") {
      await playUser(view);
      view = await client.getRun(id);
      continue;
    }
    const beganMs = performance.now();
    const turn = await takeTurn(agent, { ...view, briefing }, Math.min(remainingMs, LONGEST_TURN_MS), signal);
    remainingMs -= performance.now() - beganMs;
    if ("abort" in turn) return abortRun(client, id, turn.abort);
    try {
      const receipt = await client.act(id, turn.action);
      // The user's reply is a separate action that the receipt does not record, so the history is fetched again.
      const answered =
        view.run.deterministic_inputs.user && turn.action.action === "respond" && receipt.outcome.status === "active";
      view = answered ? await client.getRun(id) : withReceipt(view, turn.action, receipt);
    } catch (error) {
      // The lab would not take what the agent sent, or the run has been ended from elsewhere.
      if (!(error instanceof TypedError && [400, 409, 413].includes(error.status))) throw error;
      return abortRun(client, id, endingFor(error));
    }
  }
  return view.run.outcome;
}

function takeTurn(agent: Agent, view: RunView, limitMs: number, signal: AbortSignal): Promise<Turn> {
  if (signal.aborted) return Promise.resolve({ abort: STOPPED });
  if (limitMs <= 0) return Promise.resolve({ abort: TIMED_OUT });

  const { promise, resolve } = Promise.withResolvers<Turn>();
  const timer = setTimeout(resolve, limitMs, { abort: TIMED_OUT });
  const stop = () => resolve({ abort: STOPPED });
  signal.addEventListener("abort", stop);
  (async () => agent.act(view))().then(
    (action) => resolve(action ? { action } : { abort: {} }),
    (error: unknown) => resolve({ abort: endingFor(error) }),
  );
  return promise.finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  });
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
