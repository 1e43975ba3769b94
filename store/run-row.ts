import { inputsOf, type Run } from "../core/protocol/run.ts";
import { VERSIONS } from "../core/protocol/versions.ts";
import type { runs } from "./schema.ts";

export type RunRow = typeof runs.$inferSelect;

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
  };
}
