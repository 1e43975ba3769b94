import { sameJson } from "../../core/protocol/canonical-json.ts";
import { randomHex } from "../../core/protocol/digest.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import type { TrialSet, TrialSetRequest } from "../../core/protocol/trial-set.ts";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { OWN_SCENARIO } from "../../scenarios/tau/wire.ts";
import { DEFAULT_SCENARIO } from "../../sdk/wire.ts";
import { playsSolution } from "../agents/built-in.ts";
import type { Purse } from "../agents/model/player.ts";
import type { OpenDomain } from "../domains/open.ts";
import { asLabel } from "../formats/label.ts";
import { requireCopy } from "../runner/dataset-copies.ts";
import type { RunnerOptions } from "../runner/run-set.ts";
import { budgetOf, usageSoFar } from "./agent/budget.ts";
import { chooseAgent } from "./agent/choose.ts";
import { textToKeep } from "./agent/instructions.ts";
import { resolveDataset } from "./choose-dataset.ts";
import type { Lab } from "./connect.ts";
import { requireSameDomain, uploadDomain, withDomain } from "./domain-flags.ts";
import { UsageError } from "./errors.ts";
import { prepareResume } from "./resume.ts";
import type { RunFlags } from "./run-flags.ts";
import { stressOf } from "./stress-flags.ts";
import { checkUser, userOf } from "./user-flags.ts";
import type { Condition } from "./vary.ts";

export const DEFAULT_TRIALS = 8;

/** What all the sets of one command share. */
export interface Shared {
  lab: Lab;
  own: OpenDomain | undefined;
  rules: TrialSet["rules"];
  signal: AbortSignal;
  purse: Purse;
}

export interface PreparedSet extends ReportedSet {
  options: RunnerOptions;
}

/** Creates a set for each condition. Every agent is checked first, so that a mistake in the last leaves nothing behind. */
export async function createSets(shared: Shared, conditions: Condition[]): Promise<PreparedSet[]> {
  const { lab, own, rules } = shared;
  const id = `var_${randomHex(12)}`;
  const planned: { request: TrialSetRequest; options: RunnerOptions }[] = [];
  for (const [position, { name, flags: given }] of conditions.entries()) {
    const { flags, options } = await prepareAgent(shared, given);
    const request = requestFor(flags, options);
    const variation = conditions.length > 1 ? { id, position, size: conditions.length, name } : undefined;
    planned.push({ options, request: { ...request, ...(variation && { variation, label: labelIn(request, name) }) } });
  }
  const ofDomain = own && { scenario_id: OWN_SCENARIO, dataset: await uploadDomain(lab.client, own) };
  const created: PreparedSet[] = [];
  try {
    for (const { request, options } of planned) {
      const set = await lab.client.createTrialSet({ ...request, ...ofDomain, rules });
      created.push({ ...(await lab.client.getTrialSet(set.id)), options });
    }
  } catch (error) {
    await Promise.allSettled(created.map(({ trial_set }) => lab.client.deleteTrialSet(trial_set.id)));
    throw error;
  }
  return created;
}

/** Each earlier set takes the flags of the condition at its place. With no --vary, it has only its own record. */
export async function resumeSets(
  shared: Shared,
  conditions: Condition[],
  earlier: ReportedSet[],
): Promise<PreparedSet[]> {
  const prepared: (PreparedSet & { flags: RunFlags })[] = [];
  for (const set of earlier) {
    const { id, origin, variation, rules } = set.trial_set;
    const condition = conditions.length > 1 ? conditions[variation?.position ?? 0] : conditions[0];
    if (!condition || (conditions.length > 1 && condition.name !== variation?.name))
      throw new UsageError(`${id} was played with ${variation?.name ?? "no --vary"}. Give the same --vary, or none.`);
    if (origin === "import") throw new UsageError("That set is an import. To go on, import its file again.");
    requireSameDomain(id, set.report.conditions.domain, shared.own);
    if (condition.flags.rules !== undefined && !sameJson(shared.rules, rules))
      throw new UsageError(`${id} has other rules. To try these on its runs, use tavernbench check.`);
    // A varied set's label is not the flag's alone.
    const flags = variation ? { ...condition.flags, label: undefined } : condition.flags;
    prepared.push({ ...set, ...(await prepareAgent(shared, flags, set)) });
  }
  for (const set of prepared) await prepareResume(shared.lab.client, set, set.flags, set.options);
  return prepared;
}

async function prepareAgent(
  { lab, own, signal, purse }: Shared,
  given: RunFlags,
  earlier?: ReportedSet,
): Promise<{ flags: RunFlags; options: RunnerOptions }> {
  const flags = { ...given };
  await checkUser(lab, earlier?.trial_set.user ?? userOf(flags), flags);
  const domain = findDomain(earlier?.trial_set.scenario_id ?? flags.scenario ?? DEFAULT_SCENARIO);
  if (domain && flags.dataset) flags.dataset = await resolveDataset(lab.client, flags.dataset, domain.id);
  if (domain && playsSolution(flags.agent)) await requireCopy(domain, flags.dataset);
  const resumed = earlier && { ...earlier.trial_set, used: await usageSoFar(lab.client, earlier) };
  return { flags, options: withDomain(await chooseAgent(flags, signal, resumed, purse), own) };
}

function requestFor(flags: RunFlags, { configuration }: RunnerOptions): TrialSetRequest {
  const { metadata, settings } = configuration;
  return {
    label:
      flags.label ??
      flags.configLabel ??
      metadata.model ??
      settings.agent_command ??
      settings.agent_url ??
      String(metadata.agent_name),
    scenario_id: flags.scenario ?? DEFAULT_SCENARIO,
    trials: flags.trials ?? DEFAULT_TRIALS,
    task_ids: flags.taskIds,
    dataset: flags.dataset,
    split: flags.split,
    user: userOf(flags),
    stress: stressOf(flags),
    max_actions: flags.maxActions,
    agent_metadata: metadata,
    settings,
    budget: budgetOf(flags),
    instructions: textToKeep(flags, configuration),
  };
}

/** Such as "flaky, persona=pushy". The agent is not named twice if it is what varies. */
function labelIn({ label }: TrialSetRequest, name: string): string {
  return asLabel(name.includes(label) ? name : `${label}, ${name}`);
}
