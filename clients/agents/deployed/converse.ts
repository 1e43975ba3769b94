import { setTimeout as sleep } from "node:timers/promises";
import type { PastAction, RunView } from "../../../core/protocol/action.ts";
import type { Usage } from "../../../core/protocol/report.ts";
import type { Outcome } from "../../../core/protocol/run.ts";
import { NO_USAGE, totalUsage } from "../../../core/protocol/usage.ts";
import { type ChatMessage, chatMessages } from "../../../sdk/chat.ts";
import { TypedError } from "../../../sdk/errors.ts";
import type { Action } from "../../../sdk/wire.ts";
import type { Episode } from "../../runner/configuration.ts";
import { type AgentReply, Busy } from "./ask.ts";

const RETRIES = 3;
const FIRST_BACKOFF_MS = 500;
const MAX_WAIT_MS = 60_000;

type Ask = (messages: ChatMessage[]) => Promise<AgentReply>;
type Conversation = Pick<Episode, "client" | "view" | "signal">;

/**
 * Passes messages between a deployed agent and the customer until the run ends. The agent acts on the run while a
 * request is open, so the run is read again after each.
 */
export async function converse(ask: Ask, { client, view, signal }: Conversation): Promise<Outcome> {
  const { id } = view.run;
  // The first view's briefing may hold added instructions, which a view that is fetched later lacks.
  const { briefing } = view;
  // Usage is recorded on an action, so that of a reply which is not sent waits for the next one that is.
  let unrecorded = NO_USAGE;
  while (view.run.status === "active") {
    const reply = await askWithRetries(ask, { client, view: { ...view, briefing }, signal });
    unrecorded = totalUsage([unrecorded, reply.usage]);
    const asked = view;
    view = await client.getRun(id);
    if (view.run.status !== "active" || wasAlreadySaid(reply, actionsSince(asked, view))) continue;

    await client.act(id, actionOf(reply, unrecorded)).catch((error: unknown) => {
      if (!(error instanceof TypedError && error.code === "run_terminal")) throw error;
    });
    unrecorded = NO_USAGE;
    view = await client.getRun(id);
  }
  return view.run.outcome;
}

/**
 * Asks again only if the agent turned the request away and has taken no action. Otherwise it could make a write twice,
 * or spend actions on a second attempt, and the run would be scored for that.
 */
async function askWithRetries(ask: Ask, { client, view, signal }: Conversation): Promise<AgentReply> {
  for (let retried = 0; ; retried++) {
    try {
      return await ask(chatMessages(view));
    } catch (error) {
      if (!(error instanceof Busy) || retried === RETRIES) throw error;
      const waitMs = error.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** retried * (1 + Math.random());
      if (waitMs > MAX_WAIT_MS) throw error;
      await sleep(waitMs, null, { signal }).catch(() => Promise.reject(error));
      const { run } = await client.getRun(view.run.id);
      if (run.status !== "active" || run.action_count > view.run.action_count) throw error;
    }
  }
}

function actionsSince(earlier: RunView, { history }: RunView): PastAction[] {
  return history.filter(
    ({ actor, action_sequence }) => actor === "agent" && action_sequence > earlier.run.action_count,
  );
}

/** An agent that has used the tool `respond` may reply with nothing, or with the message that it sent there. */
function wasAlreadySaid({ content }: AgentReply, actions: PastAction[]): boolean {
  const said = actions.findLast(({ request, response }) => request.action === "respond" && response.ok);
  return said !== undefined && ["", String(said.request.content).trim()].includes(content.trim());
}

function actionOf({ content, reasoning, isCutOff }: AgentReply, usage: Usage): Action {
  const known = Object.entries(usage).filter(([, count]) => count !== null);
  return {
    action: "respond",
    content,
    reasoning: reasoning || undefined,
    usage: known.length > 0 ? Object.fromEntries(known) : undefined,
    cut_off: isCutOff || undefined,
  };
}
