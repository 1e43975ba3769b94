import type { Run } from "../../core/protocol/run.ts";
import { LOG_NOT_PLAYABLE, LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import type { OpenDomain } from "../domains/open.ts";
import type { RunnerOptions } from "../runner/run-set.ts";
import { chooseAgent } from "./agent/choose.ts";
import type { AgentFlags } from "./agent/flags.ts";
import { withKeptInstructions } from "./agent/instructions.ts";
import type { Lab } from "./connect.ts";
import { type DomainFlags, requireSameDomain, withDomain } from "./domain-flags.ts";
import { UsageError } from "./errors.ts";
import { stopSignal } from "./signals.ts";
import { checkUser, requireSamePersona, type UserFlags, userOf } from "./user-flags.ts";

export type ForkFlags = AgentFlags & DomainFlags & UserFlags;

/** The agent, the user and the tools that play a run's forks. The agent and the user are the run's own by default. */
export async function forkOptions(
  lab: Lab,
  parent: Run,
  flags: ForkFlags,
  domain: OpenDomain | undefined,
): Promise<RunnerOptions> {
  if (parent.scenario.id === LOG_SCENARIO) throw new UsageError(LOG_NOT_PLAYABLE);
  const user = userOf(flags) ?? parent.deterministic_inputs.user;
  if (user?.kind === "recorded")
    throw new UsageError("Its customer was recorded. Name one to play on, with --user or --user-model.");
  requireSamePersona(flags, parent.deterministic_inputs.stress, "The forked run");
  await checkUser(lab, user, flags);
  requireSameDomain(parent.id, parent.environment.domain, domain);
  const options = withDomain(
    await chooseAgent(flags, stopSignal(), await withKeptInstructions(lab.client, parent)),
    domain,
  );
  return { ...options, fields: { ...options.fields, user } };
}
