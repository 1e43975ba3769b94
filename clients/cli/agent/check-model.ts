import type { Actor, PastAction, RunView } from "../../../core/protocol/action.ts";
import type { JsonObject } from "../../../core/protocol/json.ts";
import type { Briefing } from "../../../core/protocol/run.ts";
import { COMPATIBLE } from "../../../core/protocol/run.ts";
import { VERSIONS } from "../../../core/protocol/versions.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { ask } from "../../../models/ask.ts";
import { COMPATIBLE_KEY_VARIABLE } from "../../../models/catalog.ts";
import type { Model } from "../../../models/connection.ts";
import { ModelError } from "../../../models/error.ts";
import type { Reply } from "../../../models/question.ts";
import { modelAgent } from "../../agents/model/agent.ts";
import type { ModelSetup } from "../../agents/model/player.ts";
import { AgentError } from "../errors.ts";
import { notice } from "../output.ts";

const CHECK_BRIEFING: Briefing = {
  instructions: "This only checks the connection.",
  tools: [{ name: "ready", description: "Say that you are ready.", parameters: { type: "object", properties: {} } }],
};

/**
 * Plays two turns with a tool call between them, as a run will. A server that takes a first message may still refuse a
 * history, and that should show before a set starts. Returns the last reply.
 */
export async function checkModel(
  { model, habits, sampling, retries }: ModelSetup,
  signal: AbortSignal,
): Promise<Reply> {
  const price = model.pricing ? "" : " Its price is unknown.";
  notice(`Checking ${model.name} (${model.provider}), which plays the agent.${price}`);
  const onWait = (error: ModelError, waitMs: number) => {
    if (error.fault === "unreachable") throw error;
    notice(`${error.message} Trying again in ${counted(Math.round(waitMs / 1000), "second")}.`);
  };
  const replies: Reply[] = [];
  const agent = modelAgent({ ...habits, examples: [] }, CHECK_BRIEFING, async (question) => {
    const reply = await ask(model, { ...sampling, ...question }, { retries, signal, onWait });
    replies.push(reply);
    return reply;
  });

  try {
    const history = [pastAction("user", { action: "respond", content: "Call the tool named ready." })];
    while (replies.length < 2) {
      const action = await agent.act({ first_observation: {}, history } as RunView);
      history.push(pastAction("agent", { ...action }));
      if (action?.action === "respond")
        history.push(pastAction("user", { action: "respond", content: "Call it now." }));
    }
  } catch (error) {
    if (signal.aborted) throw new AgentError("Stopped before anything was started.");
    if (!(error instanceof ModelError)) throw error;
    throw new AgentError(
      `Nothing was started, because ${model.name} cannot be asked.${adviceOn(error, model)} ${error.message}`,
    );
  }

  // A server whose chat template has no place for tools drops them without a word.
  if (habits.strategy.brief(CHECK_BRIEFING).tools && replies.every(({ calls }) => calls.length === 0)) {
    const why = replies.some(({ cutOff }) => cutOff)
      ? "It was cut off, so raise --max-output-tokens."
      : "If it or its server lacks tools, use --agent react.";
    notice(`${model.name} was asked to call a tool, and did not. ${why}`);
  }
  return replies.at(-1) as Reply;
}

function pastAction(actor: Actor, request: JsonObject): PastAction {
  const observation = { schema_version: VERSIONS.observation, run_status: "active", actions_left: 1 } as const;
  return {
    action_sequence: 1,
    actor,
    request,
    response: { ok: true, result: { output: "Ready. Say so." } },
    observation,
  };
}

function adviceOn({ message }: ModelError, { provider }: Model): string {
  if (provider === COMPATIBLE && /^HTTP 40[13]/.test(message))
    return ` A key for this server goes in ${COMPATIBLE_KEY_VARIABLE}.`;
  if (/summar/i.test(message)) return " Try --reasoning-summary off.";
  // These are the words of Ollama and OpenRouter, and the flags that vLLM and llama.cpp ask for.
  const lacksTools = /not support tools|support tool use|--enable-auto-tool-choice|--jinja/i.test(message);
  return lacksTools ? " --agent react needs no tool calling." : "";
}
