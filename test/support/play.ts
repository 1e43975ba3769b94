import { recordAction, recordEnding, recordStart, runAt } from "../../core/episode/recorder.ts";
import { ACTIVE, aborted } from "../../core/protocol/outcome.ts";
import { sealOf } from "../../core/protocol/seal.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { play } from "../../scenarios/missing-apprentice/rules.ts";
import { shortestPath } from "../../scenarios/missing-apprentice/search.ts";
import { SLIPS, slipPolicy } from "../../scenarios/missing-apprentice/slips.ts";
import { initialState } from "../../scenarios/missing-apprentice/state.ts";

/** The moves of a whole run: a shortest win, or the slip for one ability. */
export function movesOf(ability?: string) {
  const policy = slipPolicy(SLIPS.find((slip) => slip.ability === ability));
  const moves = [];
  for (
    let state = initialState(), move = policy(state);
    move && moves.length < 150;
    move = state.ending ? null : policy(state)
  ) {
    moves.push(move);
    state = play(state, move).state ?? state;
  }
  return moves;
}

/** The shortest way from the start through each goal in turn. */
export function walk(...goals) {
  let state = initialState();
  const moves = [];
  for (const goal of goals) {
    const path = shortestPath(state, goal, (next) => goal(next.state) || !next.state.flags.includes("trespassed"));
    moves.push(...path.map(({ move }) => move));
    state = path.at(-1)?.state ?? state;
  }
  return { moves, state };
}

/** Sealed evidence of these requests in the tavern. A run that is left active is aborted. */
export function recordRun(requests, abortReason = "aborted", max_actions = 150) {
  return recordOn(missingApprentice, { task_id: "0", max_actions }, requests, aborted(abortReason));
}

/** Sealed evidence of these requests, made by the lab's recorder with no lab. A run that is left active gets `ending`. */
export function recordOn(scenario, deterministic_inputs, requests, ending = aborted("aborted")) {
  const context = { run: newRun(scenario, deterministic_inputs), scenario };
  let [{ head, entries }] = recordStart(context, []);
  const add = (recording) => {
    head = recording.head;
    entries.push(...recording.entries);
  };
  const active = () => head.progress.outcome.status === "active";
  for (const request of requests) if (active()) add(recordAction(context, head, JSON.stringify(request), 0));
  if (active()) add(recordEnding(context, head, ending, 0));

  const integrity = { status: "verified", canonicalization: VERSIONS.canonicalJson, sealed_sha256: sealOf(entries) };
  return JSON.parse(
    JSON.stringify({ schema_version: VERSIONS.evidence, run: runAt(context.run, head), trace: entries, integrity }),
  );
}

/** A run as the lab would have it just after its start. */
export function newRun(scenario, deterministic_inputs) {
  return {
    id: `run_${"0".repeat(24)}`,
    schema_version: VERSIONS.run,
    protocol_version: VERSIONS.protocol,
    scenario: scenario.identity,
    environment: { release: "test", source_revision: "test" },
    deterministic_inputs,
    participant_code: null,
    episode_kind: "initial",
    agent_metadata: {},
    settings: {},
    origin: "live",
    task_id: deterministic_inputs.task_id,
    trial_set_id: null,
    trial: null,
    fork_of: null,
    started_at: "2026-08-28T00:00:00.000000Z",
    expires_at: "2026-10-12T00:00:00.000000Z",
    outcome: ACTIVE,
  };
}

export const times = (count, value) => Array.from({ length: count }, () => value);
