import type { AgentMetadata } from "../../protocol/run.ts";
import type { Agent } from "../../sdk/agent.ts";
import type { Configuration } from "../runner/configuration.ts";
import { playRun } from "../runner/play-run.ts";
import { randomAgent } from "./random.ts";
import { type Random, seededRandom } from "./random-source.ts";
import { flaky, oracle } from "./scripted.ts";

export const DEFAULT_SLIP_RATE = 0.3;
const BUILT_IN_PROVIDER = "built-in";

export interface AgentOptions {
  seed: string;
  slipRate: number;
}

interface BuiltIn {
  about: string;
  settings(options: AgentOptions): Record<string, string>;
  create(random: Random, options: AgentOptions): Agent;
}

export const BUILT_IN_AGENTS = {
  oracle: { about: "plays the solution", settings: () => ({}), create: oracle },
  idle: { about: "does nothing", settings: () => ({}), create: () => ({ act: () => null }) },
  random: { about: "plays at random", settings: ({ seed }) => ({ seed }), create: randomAgent },
  flaky: {
    about: "knows the solution, and sometimes slips",
    settings: ({ seed, slipRate }) => ({ seed, slip_rate: String(slipRate) }),
    create: (random, { slipRate }) => flaky(random, slipRate),
  },
} satisfies Record<string, BuiltIn>;
export type AgentName = keyof typeof BUILT_IN_AGENTS;

/** The same `trial` gives the same play. */
export function builtInAgent(name: AgentName, options: AgentOptions, trial: string): Agent {
  const { create }: BuiltIn = BUILT_IN_AGENTS[name];
  return create(seededRandom(`${options.seed}/${trial}`), options);
}

export function configure(name: AgentName, options: AgentOptions): Configuration {
  return {
    metadata: { agent_name: name, provider: BUILT_IN_PROVIDER },
    settings: BUILT_IN_AGENTS[name].settings(options),
    play: (episode) => playRun(builtInAgent(name, options, episode.trial), episode),
  };
}
/** The built-in agent that this metadata names, if it names one. */
export function builtInName({ agent_name = "", provider }: AgentMetadata): AgentName | undefined {
  return provider === BUILT_IN_PROVIDER && Object.hasOwn(BUILT_IN_AGENTS, agent_name)
    ? (agent_name as AgentName)
    : undefined;
}
