import type { z } from "zod";
import type { DatasetContent } from "../../protocol/dataset.ts";
import type { PolicyRule } from "./diagnosis/policy.ts";
import type { Tool } from "./tool.ts";

/** What sets one customer-service scenario apart from another. The episode, the grader and the diagnosis are shared. */
export interface Domain {
  id: string;
  /** The build's hash cannot see code. Raise this when a tool behaves differently. */
  revision: string;
  tools: Tool[];
  /** What the tools rely on in each table's records. One table is `users`. */
  records: Record<string, z.ZodType>;
  /** The arguments that name a record, and that record's table. A record names its owner in `user_id`. */
  references: Record<string, string>;
  /** The tools by which an agent identifies its customer, and which return the id. With none, the customer says it. */
  identifiedBy: string[];
  /** What the policy forbids and the tools allow. */
  rules: PolicyRule[];
  sample(): DatasetContent;
}
