import { recordedVerdictOf } from "../core/protocol/recorded-verdict.ts";
import { inputsOf, type Provenance, type Run } from "../core/protocol/run.ts";
import { VERSIONS } from "../core/protocol/versions.ts";
import type { KeyCaller } from "./caller.ts";
import type { runs } from "./schema.ts";

export type RunRow = typeof runs.$inferSelect;

export type PlannedProvenance = Omit<Provenance, "id" | "schema_version" | "protocol_version" | "task_id">;

/** The columns of a run's row that are fixed when it starts. */
export function provenanceColumns(
  id: string,
  caller: KeyCaller,
  plan: PlannedProvenance,
): Omit<typeof runs.$inferInsert, "status" | "outcome" | "actionCount"> {
  return {
    id,
    accountId: caller.accountId,
    keyId: caller.keyId,
    scenarioId: plan.scenario.id,
    scenarioRevision: plan.scenario.revision,
    scenarioBuild: plan.scenario.build,
    environment: plan.environment,
    taskId: plan.deterministic_inputs.task_id,
    maxActions: plan.deterministic_inputs.max_actions,
    dataset: plan.deterministic_inputs.dataset,
    split: plan.deterministic_inputs.split,
    user: plan.deterministic_inputs.user,
    rules: plan.deterministic_inputs.rules,
    stress: plan.deterministic_inputs.stress,
    participantCode: plan.participant_code,
    episodeKind: plan.episode_kind,
    agentMetadata: plan.agent_metadata,
    configLabel: plan.agent_metadata.config_label,
    settings: plan.settings,
    origin: plan.origin,
    trialSetId: plan.trial_set_id,
    trial: plan.trial,
    parentId: plan.fork_of?.run_id,
    forkedAt: plan.fork_of?.action_sequence,
    startedAt: plan.started_at,
    expiresAt: plan.expires_at,
  };
}

export function runFromRow(row: RunRow): Run {
  return {
    id: row.id,
    schema_version: VERSIONS.run,
    protocol_version: VERSIONS.protocol,
    status: row.status,
    scenario: {
      id: row.scenarioId,
      schema_version: VERSIONS.scenario,
      revision: row.scenarioRevision,
      build: row.scenarioBuild,
    },
    environment: row.environment,
    deterministic_inputs: inputsOf(row.taskId, { ...row, max_actions: row.maxActions }),
    participant_code: row.participantCode,
    episode_kind: row.episodeKind,
    agent_metadata: row.agentMetadata,
    settings: row.settings,
    origin: row.origin,
    task_id: row.taskId,
    trial_set_id: row.trialSetId,
    trial: row.trial,
    fork_of: row.parentId && row.forkedAt ? { run_id: row.parentId, action_sequence: row.forkedAt } : null,
    outcome: row.outcome,
    action_count: row.actionCount,
    started_at: row.startedAt,
    ended_at: row.endedAt,
    expires_at: row.expiresAt,
    ...(row.upstreamTaskId && { upstream_task_id: row.upstreamTaskId }),
    ...recordedVerdictOf(row.origin, row.settings.recorded_verdict),
  };
}
