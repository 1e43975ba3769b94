import { deflateRawSync, inflateRawSync } from "node:zlib";
import { sha256Hex } from "../../../core/protocol/digest.ts";
import type { FinishedRun } from "../../../core/protocol/finished-run.ts";
import type { RecordedVerdict } from "../../../core/protocol/recorded-verdict.ts";
import type { AgentMetadata } from "../../../core/protocol/run.ts";
import type { TrialSetRequest } from "../../../core/protocol/trial-set.ts";
import type { LogContext, LogTask, LogTool } from "../../../scenarios/logs/wire.ts";
import type { EditionName, Task } from "../../../scenarios/tau/wire.ts";

/** What the lab is sent of a run, apart from its task and its trial. */
export type Conversation = Omit<FinishedRun, "task_id" | "trial">;

/** A run as it was read from a file. Its conversation is kept compressed, so that a large file takes little memory. */
export interface ParsedRun {
  task_id: string;
  /** The trial's number or name in the file, if the file gives one. */
  trial: number | string | null | undefined;
  /** The reward that the file records, or null if it has none. */
  recorded_reward: number | null;
  packed: Uint8Array;
  /** The hash and the length of the conversation's JSON. */
  sha256: string;
  chars: number;
  /** The names of the tools that were called. */
  tools: string[];
  /** The actions that the file's harness checked the run against, if it says so, in the form of `checksOf`. */
  checks?: string;
  /** The ids of the customers whom the run is about. */
  customers: string[];
  /** Each way in which the record had to be read other than literally. */
  repairs: Repair[];
  /** Why the run may not be of its task. */
  doubt?: string;

  // The remaining fields are only for a log's run.
  recorded_verdict?: RecordedVerdict;
  /** The system messages that open it. They are not in `packed`, since a set keeps one copy if all its runs share them. */
  opening?: LogContext;
  /** The file names no task for it, so it is a task of its own. */
  hasNoTask?: boolean;
}

/** What a log says of its world, which the lab does not have. */
export interface Log {
  policy?: string;
  tools: LogTool[];
  /** Whether `tools` has all that any run was offered. */
  listsTools: boolean;
  tasks: LogTask[];
}

export type Repair = "python_arguments" | "agent_stop";

/** The runs that make one trial set, with what their files say of how they were played. */
export interface Results<Run = ParsedRun> {
  files: string[];
  /** Absent for the lab's own exports, which have `conditions` instead, and for logs. */
  edition?: EditionName;
  log?: Log;
  conditions?: Pick<
    TrialSetRequest,
    "scenario_id" | "scenario_build" | "dataset" | "split" | "user" | "rules" | "stress"
  >;
  /** The domain's name in the file. Only τ²-bench's files have one. */
  domain?: string;
  agent: AgentMetadata;
  settings: Record<string, string>;
  max_actions: number;
  runs: Run[];
  /** The copies that the file has of these tasks, or of all. It may have none of a task that its runs played. */
  tasks(ids?: Set<string>): Task[];
  /** The provider keys that the file holds, which are masked wherever they appear. */
  secrets: string[];
}

export function packConversation(conversation: Conversation): Pick<ParsedRun, "packed" | "sha256" | "chars"> {
  const json = JSON.stringify(conversation);
  // The copy lets go of zlib's larger buffer.
  return { packed: Uint8Array.from(deflateRawSync(json, { level: 1 })), sha256: sha256Hex(json), chars: json.length };
}

export function conversationOf({ packed }: ParsedRun): Conversation {
  return JSON.parse(inflateRawSync(packed).toString());
}

/** The settings that keep a file's own reward and duration for a run, as far as it has them. */
export function recordedFigures(
  reward: number | null | undefined,
  seconds: number | null | undefined,
): Record<string, string> {
  return {
    ...(typeof reward === "number" && { recorded_reward: String(reward) }),
    ...(typeof seconds === "number" && { recorded_seconds: seconds.toFixed(3) }),
  };
}
