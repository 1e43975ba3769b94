import type { z } from "zod";
import type { Explanation, PastMessage, ReplayedEpisode, UserMove } from "../../core/episode/capabilities.ts";
import type { Changes, Database, Tables } from "./database.ts";
import type { PolicyRule } from "./diagnosis/policy.ts";
import type { Edition } from "./editions/edition.ts";
import type { Shape } from "./shapes.ts";
import type { State } from "./state.ts";
import type { Tool } from "./tool.ts";
import type { DatasetContent, Task } from "./wire.ts";

/** What sets one customer-service scenario apart from another. The episode, the grader and the diagnosis are shared. */
export interface Domain {
  id: string;
  /** How it takes turns, ends and grades. */
  edition: Edition;
  /** The build's hash cannot see code. Raise this when a tool behaves differently. */
  revision: string;
  tools: Tool[];
  /** What the tools rely on in each table's records. */
  records: Record<string, z.ZodType>;
  /** The arguments that name a record, and that record's table. A record names its owner in `user_id`. */
  references: Record<string, string>;
  /** The tools by which an agent identifies its customer, and which return the id. With none, the customer says it. */
  identifiedBy: string[];
  /** What the policy forbids and the tools allow. */
  rules: PolicyRule[];
  sample?(): DatasetContent;

  /** In the second edition, how each table's records are laid out. */
  shapes?: Record<string, Shape>;
  /** The rest are for a domain in which the customer acts too. */
  userTools?: Tool[];
  /** For a task's setup and assertions, by the side that each is on. */
  functions?: Record<"agent" | "user", Tool[]>;
  /** Brings the two sides into step, after each call that succeeds. */
  sync?(db: Database): void;
  hidesTaskIds?: true;
  /** A scripted customer for any task. */
  customer?: {
    revision: string;
    next(context: TaskContext, changes: Changes, history: readonly PastMessage[], trial: number): UserMove;
  };
  /** In place of the diagnosis by the database. */
  explain?(context: TaskContext, episode: ReplayedEpisode<State>): Explanation;
}

export type SampledDomain = Domain & { sample(): DatasetContent };

/** A task, with the domain and the records that it is played on. */
export interface TaskContext {
  domain: Domain;
  tables: Tables;
  task: Task;
}
