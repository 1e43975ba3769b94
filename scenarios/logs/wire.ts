import { z } from "zod";
import { Label, TaskId } from "../../core/protocol/fields.ts";
import { LIMITS } from "../../core/protocol/limits.ts";

// This file holds the logs' part of the released API. The SDK and the site import nothing else from this folder.

/** The scenario that holds conversations from a world that the lab does not have. */
export const LOG_SCENARIO = "log";
export const LOG_SPLIT = "all";
/** Released clients know a closed list of editions. A log takes turns as this one does. */
export const LOG_EDITION = "tau2-bench";

export const LOG_NOT_PLAYABLE =
  "A log has no world behind it, so it cannot be played or forked. It comes in by tavernbench import. To play your own domain, see tavernbench init.";

/** What the transcript alone can show, apart from a team's rules. */
export const LOG_FINDING_CODES = [
  "agent_looped",
  "call_left_in_reasoning",
  "call_left_in_text",
  "claim_without_call",
  "malformed_call",
  "unknown_tool",
];

export const LogTool = z.strictObject({
  name: Label,
  description: z.string(),
  parameters: z.string().describe("The JSON text of a schema."),
});
export type LogTool = z.infer<typeof LogTool>;

export const LogTask = z.strictObject({
  id: TaskId,
  instruction: z.string().optional().describe("What the customer was told."),
  criteria: z.string().optional().describe("The JSON text of what the file's harness checked. It is only shown."),
});
export type LogTask = z.infer<typeof LogTask>;

/** What the conversations of one log have in common. It has no records and no answers. */
export const LogContent = z.strictObject({
  scenario_id: z.literal(LOG_SCENARIO),
  edition: z.literal(LOG_EDITION),
  domain: z.strictObject({ name: Label }).optional(),
  policy: z.string().max(LIMITS.policyChars).describe("Empty unless every conversation had the same."),
  tools: z.array(LogTool),
  lists_tools: z.boolean().describe("If not, there may be other tools than those that were listed or called."),
  splits: z.strictObject({ [LOG_SPLIT]: z.array(LogTask).min(1).max(LIMITS.slots) }),
});
export type LogContent = z.infer<typeof LogContent>;

/** A message that is neither a player's move nor a call's result. The nearest action has it in its `context`. */
export const LogContext = z.array(z.object({ role: z.string(), content: z.string(), source_index: z.number() }));
export type LogContext = z.infer<typeof LogContext>;

export function isLogContent(content: { scenario_id: string }): content is LogContent {
  return content.scenario_id === LOG_SCENARIO;
}

/** Such as "log of billing". A set and its runs have the file's name for the domain in a setting. */
export function logName({ domain_name }: Record<string, string>): string {
  return domain_name ? `log of ${domain_name}` : "log";
}
