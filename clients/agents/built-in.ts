import { type AgentMetadata, BUILT_IN_PROVIDER } from "../../core/protocol/run.ts";
import { findDomain } from "../../scenarios/registry.ts";
import type { SampledDomain } from "../../scenarios/tau/scenario.ts";
import type { Agent } from "../../sdk/agent.ts";
import type { Configuration } from "../runner/configuration.ts";
import { playRun } from "../runner/play-run.ts";
import { randomAgent } from "./random.ts";
import { type Random, seededRandom } from "./random-source.ts";
import { flaky, oracle } from "./scripted.ts";
import { babbling, idling, knowingTheTask } from "./service/agents.ts";

export const DEFAULT_SLIP_RATE = 0.3;

export interface AgentOptions {
  seed: string;
  slipRate: number;
}

interface BuiltIn {
  about: string;
  settings(options: AgentOptions): Record<string, string>;
  inTavern(random: Random, options: AgentOptions): Agent;
  inService(random: Random, options: AgentOptions, domain: SampledDomain): Agent;
}

export const BUILT_IN_AGENTS = {
  oracle: {
    about: "plays the solution",
    settings: () => ({}),
    inTavern: oracle,
    inService: (random, _options, domain) => knowingTheTask(domain, random, 0),
  },
  idle: {
    about: "does nothing",
    settings: () => ({}),
    inTavern: () => ({ act: () => null }),
    inService: (_random, _options, domain) => idling(domain),
  },
  random: { about: "plays at random", settings: ({ seed }) => ({ seed }), inTavern: randomAgent, inService: babbling },
  flaky: {
    about: "knows the solution, and sometimes slips",
    settings: ({ seed, slipRate }) => ({ seed, slip_rate: String(slipRate) }),
    inTavern: (random, { slipRate }) => flaky(random, slipRate),
    inService: (random, { slipRate }, domain) => knowingTheTask(domain, random, slipRate),
  },
} satisfies Record<string, BuiltIn>;
export type AgentName = keyof typeof BUILT_IN_AGENTS;

/** The same `trial` gives the same play. */
export function builtInAgent(name: AgentName, options: AgentOptions, trial: string, domain?: SampledDomain): Agent {
  const { inTavern, inService }: BuiltIn = BUILT_IN_AGENTS[name];
  const random = seededRandom(`${options.seed}/${trial}`);
  return domain ? inService(random, options, domain) : inTavern(random, options);
}

export function configure(name: AgentName, options: AgentOptions): Configuration {
  return {
    metadata: { agent_name: name, provider: BUILT_IN_PROVIDER },
    settings: BUILT_IN_AGENTS[name].settings(options),
    play: (episode) =>
      playRun(builtInAgent(name, options, episode.trial, findDomain(episode.view.run.scenario.id)), episode),
  };
}
/** The built-in agent that this metadata names, if it names one. */
export function builtInName({ agent_name = "", provider }: AgentMetadata): AgentName | undefined {
  return provider === BUILT_IN_PROVIDER && Object.hasOwn(BUILT_IN_AGENTS, agent_name)
    ? (agent_name as AgentName)
    : undefined;
}
