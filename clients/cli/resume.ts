import { sameJson } from "../../core/protocol/canonical-json.ts";
import { BUILT_IN, isBuiltIn } from "../../core/protocol/dataset.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import type { Rate } from "../../core/protocol/stress.ts";
import type { Client } from "../../sdk/client.ts";
import { endAbandonedRuns, type RunnerOptions } from "../runner/run-set.ts";
import { budgetOf } from "./agent/budget.ts";
import { UsageError } from "./errors.ts";
import type { RunFlags } from "./run-flags.ts";
import { ratesOf } from "./stress-flags.ts";
import { requireSamePersona, userOf } from "./user-flags.ts";

type FlagCheck = [flag: string, given: unknown, recorded: unknown];

/**
 * Prepares to resume a set: it refuses flags that contradict the set's configuration, carries the latest run's fields
 * over into `options`, records a changed budget, and ends abandoned runs.
 */
export async function prepareResume(
  client: Client,
  { trial_set: set, report }: ReportedSet,
  flags: RunFlags,
  options: RunnerOptions,
): Promise<void> {
  const { metadata, settings } = options.configuration;
  requireSamePersona(flags, set.stress, "The set");
  const checks: FlagCheck[] = [
    ["--scenario", flags.scenario, set.scenario_id],
    ["--trials", flags.trials, set.trials],
    ["--task-ids", flags.taskIds, set.task_ids],
    ["--max-actions", flags.maxActions, set.max_actions],
    ["--label", flags.label, set.label],
    ["the user", JSON.stringify(userOf(flags)), JSON.stringify(set.user)],
    [
      "--dataset",
      flags.dataset === BUILT_IN && isBuiltIn(set.dataset) ? undefined : flags.dataset,
      report.conditions.dataset ?? "(none)",
    ],
    ["--split", flags.split, report.conditions.split ?? "(none)"],
    [
      "--agent",
      metadata.agent_name,
      set.agent_metadata.agent_name ?? set.agent_metadata.model ?? report.conditions.played_by[0],
    ],
    ["--model", metadata.model, set.agent_metadata.model],
    ["the provider", metadata.provider, set.agent_metadata.provider],
    ["--config-label", metadata.config_label, set.agent_metadata.config_label],
    ...Object.entries(ratesOf(flags)).map(
      ([name, given]): FlagCheck => [`--${name.replaceAll("_", "-")}`, given, set.stress?.[name as Rate] ?? 0],
    ),
    // Each setting is named after its flag, so the flag can be derived for the error message.
    ...Object.entries(settings).map(
      ([name, given]): FlagCheck => [
        `--${name.replace(/_(?:seconds|module|query)$/, "").replaceAll("_", "-")}`,
        given,
        set.settings[name],
      ],
    ),
  ];
  for (const [flag, given, recorded] of checks) {
    if (given !== undefined && recorded !== undefined && String(given) !== String(recorded)) {
      throw new UsageError(
        `${set.id} has ${flag} ${recorded}. A set is one configuration, so start a new one to change that.`,
      );
    }
  }

  if (flags.keepInstructions && options.configuration.instructions !== set.instructions)
    throw new UsageError(`${set.id} began without --keep-instructions, which only a new set can take.`);

  const [latest] = (await client.listRuns({ trial_set_id: set.id, limit: 1 })).runs;
  options.fields = {
    participant_code: flags.participantCode ?? latest?.participant_code,
    episode_kind: flags.episodeKind ?? latest?.episode_kind,
  };
  const budget = budgetOf(flags, set.budget);
  if (budget && !sameJson(budget, set.budget ?? null)) await client.changeTrialSet(set.id, { budget });
  await endAbandonedRuns(client, set.id);
}
