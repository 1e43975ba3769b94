import type { Baselines, KnownTask, Policy } from "../../core/episode/build.ts";
import { seeingThroughFaults } from "../../core/episode/faults/hindsight.ts";
import { type Random, seededRandom } from "../../core/episode/random.ts";
import { type AgentMetadata, BUILT_IN_PROVIDER, type Run } from "../../core/protocol/run.ts";
import { REGISTRY } from "../../scenarios/registry.ts";
import type { Agent } from "../../sdk/agent.ts";
import type { Configuration } from "../runner/configuration.ts";
import { requireDatasetOf } from "../runner/dataset-copies.ts";
import { Outage } from "../runner/endings.ts";
import { playRun } from "../runner/play-run.ts";

export const DEFAULT_SLIP_RATE = 0.3;

export interface AgentOptions {
  seed: string;
  slipRate: number;
}

interface BuiltIn {
  /** Completes a sentence that starts with the agent's name, for help text and reports. */
  about: string;
  /** Returns the options that affect this agent's play, which are recorded with its runs. */
  settings(options: AgentOptions): Record<string, string>;
  /**
   * Creates the policy for one run. `findTask` may need a local copy of the data set, so only an agent that plays the
   * solution should call it.
   */
  policy(
    baselines: Baselines,
    random: Random,
    options: AgentOptions,
    findTask: () => Promise<KnownTask>,
  ): Policy | Promise<Policy>;
}

export const BUILT_IN_AGENTS = {
  oracle: {
    about: "plays the solution",
    settings: () => ({}),
    policy: async (baselines, random, _options, findTask) => solverOf(baselines, await findTask(), random, 0),
  },
  idle: { about: "does nothing", settings: () => ({}), policy: (baselines) => baselines.idle() },
  random: {
    about: "plays at random",
    settings: ({ seed }) => ({ seed }),
    policy: (baselines, random) => baselines.random(random),
  },
  flaky: {
    about: "knows the solution, and sometimes slips",
    settings: ({ seed, slipRate }) => ({ seed, slip_rate: String(slipRate) }),
    policy: async (baselines, random, { slipRate }, findTask) =>
      solverOf(baselines, await findTask(), random, slipRate),
  },
} satisfies Record<string, BuiltIn>;
export type AgentName = keyof typeof BUILT_IN_AGENTS;

/** Whether an agent of this name plays the solution, and so needs this machine's copy of the data set. */
export function playsSolution(name: string | undefined): boolean {
  return name === "oracle" || name === "flaky";
}

function solverOf(baselines: Baselines, task: KnownTask, random: Random, slipRate: number): Policy {
  return seeingThroughFaults(baselines.solver(task, random, slipRate), task.scenario);
}

/** Creates a scripted agent. Its random choices depend only on `options.seed` and `trial`, so they can be repeated. */
function builtInAgent(name: AgentName, options: AgentOptions, trial: string): Agent {
  async function policyFor(run: Run): Promise<Policy> {
    const build = REGISTRY.closestTo(run.scenario);
    if (!build?.baselines) throw new Error(`This command has no built-in agents for ${run.scenario.id}.`);
    const agent: BuiltIn = BUILT_IN_AGENTS[name];
    return agent.policy(build.baselines, seededRandom(`${options.seed}/${trial}`), options, async () => {
      const dataset = await requireDatasetOf(build, run.deterministic_inputs.dataset);
      return { scenario: build.open(dataset), inputs: run.deterministic_inputs, dataset };
    });
  }

  let policy: Promise<Policy> | undefined;
  return {
    async act(view) {
      // A setup failure, such as a missing copy of the data set, is not the agent's fault, so the run is unscored.
      policy ??= policyFor(view.run).catch((error: Error): never => {
        throw new Outage(error.message);
      });
      return (await policy)(view);
    },
  };
}

export function configure(name: AgentName, options: AgentOptions): Configuration {
  return {
    metadata: { agent_name: name, provider: BUILT_IN_PROVIDER },
    settings: BUILT_IN_AGENTS[name].settings(options),
    play: (episode) => playRun(builtInAgent(name, options, episode.trial), episode),
  };
}

/** Returns the name of the built-in agent that the metadata describes, or undefined for any other agent. */
export function builtInName({ agent_name = "", provider }: AgentMetadata): AgentName | undefined {
  return provider === BUILT_IN_PROVIDER && Object.hasOwn(BUILT_IN_AGENTS, agent_name)
    ? (agent_name as AgentName)
    : undefined;
}
