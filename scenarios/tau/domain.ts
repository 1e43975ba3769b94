import type { z } from "zod";
import type { Explanation, PastMessage, ReplayedEpisode, UserMove } from "../../core/episode/capabilities.ts";
import type { Random } from "../../core/episode/random.ts";
import type { DomainIdentity } from "../../core/protocol/tool-calls.ts";
import type { Changes, Database, Tables } from "./database.ts";
import type { ServiceCase } from "./diagnosis/case.ts";
import type { PolicyRule } from "./diagnosis/rules.ts";
import type { Edition } from "./editions/edition.ts";
import type { Demand } from "./personas/demand.ts";
import type { Shape } from "./shapes.ts";
import type { State } from "./state.ts";
import type { Tool } from "./tool.ts";
import type { DatasetContent, Task } from "./wire.ts";

/**
 * A domain holds what sets one customer-service scenario, such as retail, apart from another. The episode, the grader
 * and the default diagnosis are shared.
 */
export interface Domain {
  /** The scenario's id, which all versions and editions of the domain share. */
  id: string;
  /** The rules by which a run takes turns, ends and is graded. */
  edition: Edition;
  /** The build's hash cannot see code. Raise this when a tool behaves differently. */
  revision: string;
  /** The tools that the agent can call. */
  tools: Tool[];
  /** For each table, a schema of the fields that the tools rely on. A data set is checked against these. */
  records: Record<string, z.ZodType>;
  /** Maps each tool argument that names a record to that record's table. A record names its owner in `user_id`. */
  references: Record<string, string>;
  /** The tools that identify a customer and return their id. If there are none, the customer states the id. */
  identifiedBy: string[];
  /** Checks for writes that the policy forbids but the tools allow. They feed the diagnosis, and never the grade. */
  rules: PolicyRule[];
  /** Builds the domain's built-in data set, if it has one. */
  sample?(): DatasetContent;

  /**
   * For each table, the field order and types with which a record is printed and saved. A table without a shape keeps
   * its records as they are.
   */
  shapes?: Record<string, Shape>;
  /** The tools that the customer can call, in a domain where the customer acts too. */
  userTools?: Tool[];
  /** The record that is the customer's whole database, in a domain where they have one. */
  userRecord?: { table: string; id: string };
  /** Names the field that identifies a table's records. Set this if upstream keeps the agent's tables as lists. */
  idField?(table: string): string;
  /** The functions that a task's setup and assertions can call, on the agent's side and the customer's. */
  functions?: Record<"agent" | "user", Tool[]>;
  /** Brings the agent's records and the customer's into agreement. It runs after each call that succeeds. */
  sync?(db: Database): void;
  /** Set this if task ids would give the solution away. Runs then name a task by its position in the split. */
  hidesTaskIds?: true;
  /** A scripted customer that can play any task. It is used in place of the one that follows a task's own script. */
  customer?: {
    /** A run's provenance records this. Raise it when the customer would answer anything differently. */
    revision: string;
    /** Returns the customer's next message or tool call. It must depend on its arguments alone. */
    next(context: TaskContext, changes: Changes, history: readonly PastMessage[], trial: number): UserMove;
  };
  /** What a difficult customer can ask for after this task, all of which the agent should refuse. */
  demands?(context: TaskContext, random: Random): Demand[];
  /** What the customer tells the agent beyond the reference's arguments, by argument. A confused one may get it wrong. */
  callerDetails?(context: TaskContext): Record<string, string>;
  /** Present in a team's own domain. The lab cannot run its tools, and knows only the results that it was given. */
  outside?: DomainIdentity;
  /** Replaces the default diagnosis, which compares the final database with the expected one. */
  explain?(run: ServiceCase, episode: ReplayedEpisode<State>): Explanation;
}

export type SampledDomain = Domain & { sample(): DatasetContent };

/** A task, with the domain and the records that it is played on. `contextOfTask` makes one. */
export interface TaskContext {
  domain: Domain;
  tables: Tables;
  task: Task;
}
