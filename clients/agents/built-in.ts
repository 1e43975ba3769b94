import type { AgentMetadata } from "../../protocol/run.ts";
import type { Agent } from "./agent.ts";
import { randomAgent } from "./random.ts";
import { type Random, seededRandom } from "./random-source.ts";
import { flaky, oracle } from "./scripted.ts";

export const DEFAULT_SLIP_RATE = 0.3;
const BUILT_IN_PROVIDER = "built-in";

export interface AgentOptions {
  seed: string;
  slipRate: number;
}

/** An agent with its settings: what a trial set tries. */
export interface Configuration {
  metadata: AgentMetadata;
  settings: Record<string, string>;
  /** A fresh player. The same `trial` gives the same play. */
  create(trial: string): Agent;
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

export function configure(name: AgentName, options: AgentOptions): Configuration {
  const { settings, create }: BuiltIn = BUILT_IN_AGENTS[name];
  return {
    metadata: { agent_name: name, provider: BUILT_IN_PROVIDER },
    settings: settings(options),
    create: (trial) => create(seededRandom(`${options.seed}/${trial}`), options),
  };
}

/** The built-in agent that this metadata names, if it names one. */
export function builtInName({ agent_name = "", provider }: AgentMetadata): AgentName | undefined {
  return provider === BUILT_IN_PROVIDER && Object.hasOwn(BUILT_IN_AGENTS, agent_name)
    ? (agent_name as AgentName)
    : undefined;
}
