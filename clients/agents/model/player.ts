import { sample, seededRandom } from "../../../core/episode/random.ts";
import { ask } from "../../../models/ask.ts";
import type { Model } from "../../../models/connection.ts";
import { ModelError } from "../../../models/error.ts";
import type { Question, Reply } from "../../../models/question.ts";
import type { Sampling } from "../../../models/sampling.ts";
import type { Configuration, Episode } from "../../runner/configuration.ts";
import { OUT_OF_TIME, Outage, OutputLimit } from "../../runner/endings.ts";
import { playRun } from "../../runner/play-run.ts";
import { type ModelAgentOptions, modelAgent } from "./agent.ts";

const EXAMPLES_SHOWN = 5;
const MAX_CONSECUTIVE_OUTAGES = 3;

const HINTS: Partial<Record<ModelError["fault"], string>> = {
  busy: " A lower --concurrency may help.",
  slow: " A lower --concurrency may help, or a lower --max-output-tokens if the model repeats itself.",
};

/** What has been spent toward one --max-cost. Several agents may share it. */
export interface Purse {
  /** Begins the sentence that says the money has run out, such as "The set". */
  owner: string;
  /** It starts above zero on a resume. */
  spentMicrousd: number;
}

export interface ModelSetup {
  model: Model;
  habits: ModelAgentOptions;
  sampling: Sampling;
  /** Whether the cap on output is the command's default, and not the builder's choice. */
  isCapOurs: boolean;
  /** Seeds the choice of few-shot examples for each run. */
  seed: string;
  retries: number;
  budget?: { purse: Purse; limitMicrousd: number };
}

/** Plays runs with a model, and stops the set when the budget is spent or the provider keeps failing or refuses. */
export function modelPlayer(setup: ModelSetup): Pick<Configuration, "play" | "brake"> {
  const { model, habits, sampling, retries, budget } = setup;
  let outages = 0;
  let stopped: string | null = null;

  function stopReason(): string | null {
    if (budget && budget.purse.spentMicrousd >= budget.limitMicrousd) {
      stopped = `${budget.purse.owner} has cost ${dollars(budget.purse.spentMicrousd)}, and --max-cost is ${dollars(budget.limitMicrousd)}. Raise it to go on.`;
    }
    return stopped;
  }

  /** A context overflow is the agent's failure. Any other model error is an outage, which leaves the run unscored. */
  function classifyError(error: unknown): unknown {
    if (!(error instanceof ModelError)) return error;
    if (error.fault === "context_overflow") {
      return new Error(`The conversation overflowed the model's context. ${error.message}`);
    }
    const hint = HINTS[error.fault] ?? "";
    const message = `${model.name} could not be asked. ${error.message}${hint}`;
    if (error.fault === "refused") stopped ??= message;
    return tallied(new Outage(message));
  }

  function tallied(outage: Outage): Outage {
    if (++outages >= MAX_CONSECUTIVE_OUTAGES) stopped ??= outage.message;
    return outage;
  }

  /** Only successful calls count against the agent's time limit, so that a busy provider never fails the agent. */
  function timedAsk({ timeoutMs, signal }: Episode): (question: Question) => Promise<Reply> {
    let usedMs = 0;
    return async (question) => {
      const stop = stopReason();
      if (stop) throw new Outage(stop);
      if (usedMs >= timeoutMs) throw new Error(OUT_OF_TIME);
      const reply = await ask(model, { ...sampling, ...question }, { retries, signal, timeoutMs }).catch(
        (error: unknown) => Promise.reject(signal.aborted ? error : classifyError(error)),
      );
      usedMs += reply.elapsedMs;
      if (budget) budget.purse.spentMicrousd += reply.usage?.cost_microusd ?? 0;
      const isOnlyThought = reply.text.trim() === "" && reply.calls.length === 0;
      if (setup.isCapOurs && reply.cutOff && reply.sent.maxOutputTokens && isOnlyThought) {
        const message = `${model.name} was still thinking at ${reply.sent.maxOutputTokens} output tokens, the default cap. Set --max-output-tokens.`;
        throw tallied(new OutputLimit(message));
      }
      return reply;
    };
  }

  return {
    brake: { mayStart: async () => stopReason() === null, reason: () => stopped },
    async play(episode) {
      const examples = sample(seededRandom(`${setup.seed}/${episode.trial}`), habits.examples, EXAMPLES_SHOWN);
      const agent = modelAgent({ ...habits, examples }, episode.view.briefing, timedAsk(episode));
      const outcome = await playRun(agent, { ...episode, timeoutMs: Number.POSITIVE_INFINITY });
      if (outcome.passed !== null) outages = 0;
      return outcome;
    },
  };
}

function dollars(microusd: number): string {
  return `$${microusd / 1e6}`;
}
