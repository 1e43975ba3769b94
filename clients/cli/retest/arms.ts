import { randomHex } from "../../../core/protocol/digest.ts";
import { COMPATIBLE } from "../../../core/protocol/run.ts";
import type { TrialSet } from "../../../core/protocol/trial-set.ts";
import type { Arms } from "../../runner/run-retest.ts";
import { type Earlier, nameOf, takesModel } from "../agent/choose.ts";
import { type AgentFlags, withoutModelFlags } from "../agent/flags.ts";
import { chooseInstructions } from "../agent/instructions.ts";
import { UsageError } from "../errors.ts";
import { controlFlagsOf, type RetestFlags } from "./flags.ts";

/** What `chooseAgent` needs to build one arm's agent. */
export interface ArmAgent {
  flags: AgentFlags;
  earlier: Earlier | undefined;
}

/** Works out each arm's agent from the flags and the retested set, or on a resume, from the arm's own set. */
export async function describeArms(
  given: RetestFlags,
  source: TrialSet,
  resumed: Arms<Earlier> | undefined,
): Promise<Arms<ArmAgent>> {
  // With the set's own seed, a scripted control would repeat the very failures that its tasks were chosen for.
  const flags = { ...given, seed: given.seed ?? (resumed ? undefined : randomHex(4)) };
  const own = source.origin === "import" ? undefined : source;
  if ((flags.agent ?? flags.agentCommand ?? flags.agentUrl ?? nameOf(resumed?.changed ?? own)) === undefined) {
    const why = own ? "was played by code of your own, which the lab does not keep" : "is an import";
    throw new UsageError(`${source.id} ${why}. Name the agent to play, with --agent, --agent-command or --agent-url.`);
  }

  const control = controlFlags(flags, resumed?.control ?? own);
  // The file that the set was played with goes to both arms when the change is something else, such as the model.
  const changed = { ...flags, instructions: flags.instructions ?? (flags.controlInstructions || undefined) };
  const controlArm = armOf(control, resumed?.control ?? inheritedFrom(own, control));
  const changedArm = armOf(changed, resumed?.changed ?? inheritedFrom(own, changed));
  // These are read now so that a dry run finds a bad file, and so that the control's error names the control's flag.
  await chooseInstructions(control.instructions, controlArm.earlier, "control-instructions");
  await chooseInstructions(changed.instructions, changedArm.earlier);

  if (!usesModel(controlArm) && (flags.controlModel ?? flags.controlBaseUrl) !== undefined)
    throw new UsageError("--control-model and --control-base-url need a model agent as the control.");
  // A model's flags may be meant for one arm alone. If neither arm is a model, they are left in to be refused.
  return {
    control: usesModel(controlArm) ? controlArm : withoutModel(controlArm),
    changed: usesModel(controlArm) && !usesModel(changedArm) ? withoutModel(changedArm) : changedArm,
  };
}

function controlFlags(flags: RetestFlags, own: Earlier | undefined): AgentFlags {
  const { agent, agentCommand, agentUrl, instructions, ...model } = controlFlagsOf(flags);
  const isNamed = (agent ?? agentCommand ?? agentUrl) !== undefined;
  const canRebuild = nameOf(own) !== undefined && (!isNamed || agent === nameOf(own));
  const base = own && canRebuild ? flagsToRebuild(flags, own) : flags;
  return {
    ...base,
    ...(isNamed && { agent, agentCommand, agentUrl, slipRate: agent === "flaky" ? base.slipRate : undefined }),
    ...withoutUndefined(model),
    instructions,
    configLabel: undefined,
  };
}

/** Keeps only the flags that are no part of the change: those that run the set, and what its record leaves out. */
function flagsToRebuild(flags: RetestFlags, { agent_metadata, settings }: Earlier): AgentFlags {
  const { concurrency, seed, showOutput, participantCode, episodeKind, maxCost, maxRetries } = flags;
  return {
    concurrency,
    seed,
    showOutput,
    participantCode,
    episodeKind,
    maxCost,
    maxRetries,
    baseUrl: agent_metadata.provider === COMPATIBLE ? flags.baseUrl : undefined,
    examples: (settings.examples ?? "none") === "none" ? undefined : flags.examples,
    price: isSameModel(flags, { agent_metadata }) ? flags.price : undefined,
  };
}

/** A new arm takes the set's settings and its model's price, but not its --max-cost. */
function inheritedFrom(set: TrialSet | undefined, flags: AgentFlags): Earlier | undefined {
  const price = set && isSameModel(flags, set) ? set.budget?.price : undefined;
  return set && { ...set, budget: price && { price } };
}

function isSameModel({ model }: AgentFlags, { agent_metadata: recorded }: Pick<Earlier, "agent_metadata">): boolean {
  return model === undefined || model === recorded.model || model === `${recorded.provider}/${recorded.model}`;
}

function armOf(flags: AgentFlags, earlier: Earlier | undefined): ArmAgent {
  return { flags: { ...withoutUndefined(flags), concurrency: flags.concurrency }, earlier };
}

function usesModel({ flags, earlier }: ArmAgent): boolean {
  if ((flags.agentCommand ?? flags.agentUrl) !== undefined) return false;
  return takesModel(flags.agent ?? nameOf(earlier));
}

function withoutModel({ flags, earlier }: ArmAgent): ArmAgent {
  return { flags: withoutModelFlags(flags), earlier: earlier && { ...earlier, budget: undefined } };
}

function withoutUndefined<Values extends object>(values: Values): Partial<Values> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<Values>;
}
