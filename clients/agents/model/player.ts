import { sample, seededRandom } from "../../../core/episode/random.ts";
import { ask, type Question, type Reply } from "../../../models/ask.ts";
import { ModelError } from "../../../models/error.ts";
import type { Model } from "../../../models/providers.ts";
import type { Sampling } from "../../../models/sampling.ts";
import type { Configuration, Episode } from "../../runner/configuration.ts";
import { OUT_OF_TIME, Outage } from "../../runner/endings.ts";
import { playRun } from "../../runner/play-run.ts";
import { type Habits, modelAgent } from "./agent.ts";

const EXAMPLES_SHOWN = 5;
const OUTAGES_IN_A_ROW = 3;

export interface ModelSetup {
  model: Model;
  habits: Habits;
  sampling: Sampling;
  /** Draws each run's examples. */
  seed: string;
  retries: number;
  /** `spent` starts at what the set has cost so far. */
  budget?: { spentMicrousd: number; limitMicrousd: number };
}

/** How a model plays a set, and when it stops: at the budget, or when its provider will not serve it. */
export function modelPlayer(setup: ModelSetup): Pick<Configuration, "play" | "brake"> {
  const { model, habits, sampling, retries, budget } = setup;
  let spentMicrousd = budget?.spentMicrousd ?? 0;
  let outages = 0;
  let stopped: string | null = null;

  function whyNotToCall(): string | null {
    if (budget && spentMicrousd >= budget.limitMicrousd) {
      stopped = `The set has cost ${dollars(spentMicrousd)}, and --max-cost is ${dollars(budget.limitMicrousd)}. Raise it to go on.`;
    }
    return stopped;
  }

  function blame(error: unknown): unknown {
    if (!(error instanceof ModelError)) return error;
    if (error.fault === "context_overflow") {
      return new Error(`The conversation overflowed the model's context. ${error.message}`);
    }
    const hint = ["slow", "busy"].includes(error.fault) ? " A lower --concurrency may help." : "";
    const message = `${model.name} could not be asked. ${error.message}${hint}`;
    if (++outages >= OUTAGES_IN_A_ROW || error.fault === "refused") stopped ??= message;
    return new Outage(message);
  }

  /** Only answered calls are on the agent's clock, so that a busy provider never fails it. */
  function asker({ timeoutMs, signal }: Episode): (question: Question) => Promise<Reply> {
    let usedMs = 0;
    return async (question) => {
      const stop = whyNotToCall();
      if (stop) throw new Outage(stop);
      if (usedMs >= timeoutMs) throw new Error(OUT_OF_TIME);
      const reply = await ask(model, { ...sampling, ...question }, { retries, signal, timeoutMs }).catch(
        (error: unknown) => Promise.reject(signal.aborted ? error : blame(error)),
      );
      usedMs += reply.elapsedMs;
      spentMicrousd += reply.usage?.cost_microusd ?? 0;
      return reply;
    };
  }

  return {
    brake: { mayStart: async () => whyNotToCall() === null, reason: () => stopped },
    async play(episode) {
      const examples = sample(seededRandom(`${setup.seed}/${episode.trial}`), habits.examples, EXAMPLES_SHOWN);
      const agent = modelAgent({ ...habits, examples }, episode.view.briefing, asker(episode));
      const outcome = await playRun(agent, { ...episode, timeoutMs: Number.POSITIVE_INFINITY });
      if (outcome.passed !== null) outages = 0;
      return outcome;
    },
  };
}

function dollars(microusd: number): string {
  return `$${microusd / 1e6}`;
}
