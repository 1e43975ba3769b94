// What the pool and a host process say to each other. The Python host speaks this too.
import type { RecordChanges, ToolInput, ToolResult, ToolSpec } from "../../../core/protocol/tool-calls.ts";

/** Each table's records in order, as the JSON text of an object. */
export type Tables = Record<string, [id: string, recordJsonText: string][]>;

/** Where a domain's tools are. `file` is an absolute path, and `python` is the interpreter to spawn. */
export type ToolSource =
  | { kind: "python"; file: string; python: string; tables: Tables }
  | { kind: "typescript"; file: string; tables: Tables }
  | { kind: "tau2"; name: string; python: string };

export interface Tau2Description {
  policy: string;
  tables: Tables;
  /** The JSON text of the list of tasks, in the form of τ²-bench's tasks.json. */
  tasks: string;
  splits: Record<string, string[]> | null;
  hasUserTools: boolean;
  /** For each task that has an `initial_state`, how its records differ from `tables` when it starts. */
  starts: Record<string, { changes: RecordChanges } | { crash: string }>;
}

/** A host's first message. Only the first process of a pool is asked to describe a τ²-bench domain. */
export type LoadMessage = ToolSource & { describe: boolean };
/** Every later message. The tool is not given the arguments that `omit` names. */
export type CallMessage = ToolInput & { omit: string[] };

export interface LoadedTools {
  tools: ToolSpec[];
  /** The paths of the user's own source files that the tools loaded. */
  files: string[];
  tau2?: Tau2Description;
}

/** The fault of a call continues a sentence that starts with the tool's name. */
export type HostFault = { tavernbench: "fault"; message: string };
export type LoadReply = ({ tavernbench: "loaded" } & LoadedTools) | HostFault;
export type CallReply = { tavernbench: "result"; result: ToolResult } | HostFault;

/** Why a call gave no result. */
export type Crash = { crash: string };
