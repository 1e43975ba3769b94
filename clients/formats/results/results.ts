import type { AbortRequest } from "../../../core/protocol/run.ts";
import type { EditionName, Task } from "../../../scenarios/tau/wire.ts";
import type { Move } from "./moves.ts";

export interface FiledRun {
  task_id: string;
  /** As the file numbers it, if it does. */
  trial: number | string | null | undefined;
  /** Null where the file has none. */
  recorded_reward: number | null;
  moves: Move[];
  /** How it ends if its moves do not end it. */
  cutOff: { reason: AbortRequest["reason"]; detail: string };
}

export interface RecordedRun extends FiledRun {
  /** From 0, whatever the file counts from. */
  trial: number;
  recorded_trial: number | string;
}

export interface Results<Run = RecordedRun> {
  edition: EditionName;
  /** Where the file names it. */
  scenario_id?: string;
  model?: string;
  max_actions: number;
  runs: Run[];
  /** Those that the file has a copy of. */
  tasks: Task[];
  /** Of its content, however it is laid out. */
  sha256: string;
}
