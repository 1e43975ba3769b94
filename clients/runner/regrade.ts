import type { ActionResponse } from "../../core/protocol/action.ts";
import { maskCredentials } from "../../core/protocol/credentials.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import type { Outcome } from "../../core/protocol/run.ts";
import type { EditionName } from "../../scenarios/tau/wire.ts";
import type { Client } from "../../sdk/client.ts";
import type { RecordedRun } from "../formats/results/results.ts";

const REWARD_TOLERANCE = 1e-6;
const CONTEXT_CHARS = 40;

export interface Regraded {
  run_id: string;
  outcome: Outcome;
  responses: ActionResponse[];
}

export interface Disagreement {
  task_id: string;
  trial: number;
  /** The trial's number in the results file, which may differ from `trial`. */
  recorded_trial: RecordedRun["recorded_trial"];
  run_id: string;
  kind: "reward" | "tool_output" | "ending";
  source_index?: number;
  tool?: string;
  recorded: string;
  replayed: string;
}

/** Plays a recorded run, both sides of it, through the same routes as a live one. */
export async function regrade(
  client: Client,
  trial_set_id: string,
  { task_id, trial, moves, cutOff }: RecordedRun,
): Promise<Regraded> {
  const { run } = await client.startRun({ trial_set_id, task_id, trial });
  const responses: ActionResponse[] = [];
  for (const { action } of moves) {
    const { response, outcome } = await client.act(run.id, action);
    responses.push(response);
    if (outcome.status !== "active") return { run_id: run.id, outcome, responses };
  }
  const detail = maskCredentials(cutOff.detail).slice(0, LIMITS.noteChars);
  const { outcome } = await client.abort(run.id, { ...cutOff, detail });
  return { run_id: run.id, outcome, responses };
}

/** Reads back the result of a run that an earlier import has already replayed. */
export async function readRegraded(client: Client, run_id: string): Promise<Regraded> {
  const { run, history } = await client.getRun(run_id);
  return { run_id, outcome: run.outcome, responses: history.map(({ response }) => response) };
}

export function findDisagreements(
  edition: EditionName,
  recorded: RecordedRun,
  { run_id, outcome, responses }: Regraded,
): Disagreement[] {
  const { task_id, trial, recorded_trial, moves, recorded_reward } = recorded;
  const found = moves.flatMap(
    (
      { action, recorded: expected },
      index,
    ): Omit<Disagreement, "task_id" | "trial" | "recorded_trial" | "run_id">[] => {
      const response = responses[index];
      const { source_index, name: tool } = action;
      if (index === responses.length && !action.same_message)
        return [{ kind: "ending", source_index, recorded: "it goes on", replayed: String(outcome.reason) }];
      if (!response || expected === undefined) return [];
      const actual = String(response.ok ? response.result.output : response.failure.details.output);
      if (expected === actual || (edition === "tau2-bench" && normalizeNumbers(expected) === normalizeNumbers(actual)))
        return [];
      const firstDifference = [...expected].findIndex((_, at) => expected[at] !== actual[at]);
      const from = Math.max(0, (firstDifference < 0 ? expected.length : firstDifference) - CONTEXT_CHARS);
      const excerpt = (text: string) => text.slice(from, from + 2 * CONTEXT_CHARS);
      return [{ kind: "tool_output", source_index, tool, recorded: excerpt(expected), replayed: excerpt(actual) }];
    },
  );
  if (
    recorded_reward !== null &&
    outcome.passed !== null &&
    Math.abs(recorded_reward - 1) <= REWARD_TOLERANCE !== outcome.passed
  ) {
    found.push({ kind: "reward", recorded: String(recorded_reward), replayed: outcome.passed ? "1" : "0" });
  }
  return found.map((disagreement) => ({ task_id, trial, recorded_trial, run_id, ...disagreement }));
}

/** Drops a trailing ".0" from numbers, since τ²-bench echoes an amount as it was written, 2 or 2.0. */
function normalizeNumbers(output: string): string {
  return output.replace(/(?<=\d)\.0\b/g, "");
}
