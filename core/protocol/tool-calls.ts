import { z } from "zod";
import { Label, NoteText, OpenObject, Ordinal, Sha256 } from "./fields.ts";
import { jsonDepth } from "./json.ts";
import { LIMITS } from "./limits.ts";
import { parseJsonObject } from "./parse-json.ts";

// A team's own tools run on the caller's machine. The lab hands each call to a runner, and records what comes back.

export const DomainIdentity = z
  .object({
    name: Label,
    tools_sha256: Sha256.describe("Of the tools' code, as the runner reported it."),
    records_sha256: Sha256,
  })
  .meta({ id: "DomainIdentity", description: "A team's own domain, whose tools ran on the caller's machine." });
export type DomainIdentity = z.infer<typeof DomainIdentity>;

export function toolsText({ tools_sha256 }: DomainIdentity): string {
  return `tools that ran on the caller's machine (code ${tools_sha256.slice(0, 12)})`;
}

export const ToolSpec = z.strictObject({
  name: Label,
  description: z.string(),
  parameters: OpenObject.describe("A JSON Schema of the arguments."),
  write: z.boolean(),
});
export type ToolSpec = z.infer<typeof ToolSpec>;

export const TableName = Label.regex(/^[^/]*$/, "expected a name with no /");

const RecordText = z
  .string()
  .refine(
    (text) => text.startsWith("{") && jsonDepth(text) <= LIMITS.jsonDepth && parseJsonObject(text) !== null,
    "expected the JSON text of an object",
  );

export const RecordChanges = z
  .array(z.tuple([TableName, z.string(), RecordText.nullable()]))
  .describe("Each is a table, an id, and the whole record as the JSON text of an object. Null deletes the record.");
export type RecordChanges = z.infer<typeof RecordChanges>;

/** All that a tool needs, beside the data set's own records. */
export const ToolInput = z.object({
  name: z.string(),
  arguments: z.string().describe("The JSON text of an object."),
  changes: RecordChanges.describe("How the run's records differ from the data set's, before this call."),
});
export type ToolInput = z.infer<typeof ToolInput>;

export const ToolResult = z.strictObject({
  output: z.string(),
  error: z.literal(true).optional().describe("The tool refused the call, and the output says why."),
  changes: RecordChanges.describe("What this call changed."),
});
export type ToolResult = z.infer<typeof ToolResult>;

export const WaitingCall = ToolInput.extend({
  id: Sha256.describe("Names this call in its answer."),
  action_sequence: Ordinal,
}).meta({ id: "WaitingCall" });
export type WaitingCall = z.infer<typeof WaitingCall>;

export const ToolAnswer = z.union([
  z.strictObject({ id: Sha256, result: ToolResult }),
  z.strictObject({ id: Sha256, crash: NoteText.describe("Why the tool gave no result. The run ends unscored.") }),
]);
export type ToolAnswer = z.infer<typeof ToolAnswer>;

export const NextCallRequest = z.strictObject({
  answer: ToolAnswer.nullish().describe("To the last call. One that is late or repeated changes nothing."),
});
export type NextCallRequest = z.infer<typeof NextCallRequest>;

export const NextCallReply = z.object({
  call: z.union([WaitingCall, z.null()]).describe("Null if none came in time, or if the run has ended."),
  ended: z.boolean(),
});
export type NextCallReply = z.infer<typeof NextCallReply>;
