import type { AbortRequest } from "../../../core/protocol/run.ts";
import type { EditionName, Task } from "../../../scenarios/tau/wire.ts";
import type { RecordedMove } from "./moves.ts";

/** A run as it was read from a results file, before its trial is renumbered. */
export interface ParsedRun {
  task_id: string;
  /** The trial's number in the file, if the file gives one. */
  trial: number | string | null | undefined;
  /** The reward that the file records, or null if it has none. */
  recorded_reward: number | null;
  moves: RecordedMove[];
  /** The run is aborted with this reason if it is still active after its last move. */
  cutOff: { reason: AbortRequest["reason"]; detail: string };
}

export interface RecordedRun extends ParsedRun {
  /** The trial's number in the set, which counts from 0 however the file counts. */
  trial: number;
  /** The trial's number in the file, or if it has none, the run's position among its task's runs. */
  recorded_trial: number | string;
}

export interface Results<Run = RecordedRun> {
  edition: EditionName;
  /** Only τ²-bench's files name their domain, so this is absent for τ-bench's. */
  scenario_id?: string;
  model?: string;
  max_actions: number;
  runs: Run[];
  /** The tasks that the file embeds a copy of, which may not be all that its runs played. */
  tasks: Task[];
  /** A hash of the parsed content, so that a reformatted file is still recognised as the same import. */
  sha256: string;
}
