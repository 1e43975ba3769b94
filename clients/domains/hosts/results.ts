import { findCredential, maskCredentials } from "../../../core/protocol/credentials.ts";
import { utf8Length } from "../../../core/protocol/json.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { RecordChanges, ToolResult } from "../../../core/protocol/tool-calls.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import type { Crash, ToolSource } from "./messages.ts";

/** The crash of a tool that changed a record, and is not marked as a write, starts with this. */
export const READ_WROTE_PREFIX = "A read changed the database:";

const HEAD_CHARS = 1200;
const CUT = "\n[…]\n";
// slow-regex-ok: it meets only valid JSON, in which every string is closed
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

interface CalledTool {
  name: string;
  isRead: boolean;
  kind: ToolSource["kind"];
}

/** Returns a host's result in a form that the lab accepts, or the crash that says why it has none. */
export function sendable(result: ToolResult, { name, isRead, kind }: CalledTool): ToolResult | Crash {
  const crash = (what: string) => crashOf(`The tool "${name}" ${what}`);
  for (const [table, id, text] of result.changes) {
    const place = `db[${JSON.stringify(table)}][${JSON.stringify(id)}]`;
    if (isRead) {
      const mark = kind === "python" ? "@tool(write=True)" : "write: true";
      return crashOf(
        `${READ_WROTE_PREFIX} the tool "${name}" changed ${place}. Mark it with ${mark}, or change a copy.`,
      );
    }
    if (table === "" || table.includes("/")) {
      return crash(`stored ${place}. Give the table a name that is not empty and has no "/".`);
    }
    if (text !== null && !text.startsWith("{")) {
      return crash(
        `left ${place} as ${clipped(maskCredentials(text), 60)}. A record is an object, as in {"value": 1}.`,
      );
    }
  }

  // A huge result is not worth masking, and masking can also lengthen one.
  const masked = bytesOf(result) > LIMITS.toolResultBytes ? result : mask(result);
  const bytes = bytesOf(masked);
  if (bytes <= LIMITS.toolResultBytes) return masked;
  const sizes = `${Math.ceil(bytes / 1024)} KiB of output and changed records, and ${LIMITS.toolResultBytes / 1024} KiB`;
  return crash(`gave ${sizes} is the most. Return less, or keep smaller records.`);
}

/** Fits a message into a note. A traceback's ends say the most, so a long one loses its middle. */
export function crashOf(message: string): Crash {
  const text = maskCredentials(message);
  const tailChars = LIMITS.noteChars - HEAD_CHARS - CUT.length;
  const crash = text.length > LIMITS.noteChars ? text.slice(0, HEAD_CHARS) + CUT + text.slice(-tailChars) : text;
  return { crash: crash.toWellFormed() };
}

function bytesOf(result: ToolResult): number {
  return utf8Length(JSON.stringify(result));
}

function mask(result: ToolResult): ToolResult {
  const changes: RecordChanges = result.changes.map(([table, id, text]) => [
    maskText(table),
    maskText(id),
    text && maskRecord(text),
  ]);
  return { ...result, output: maskText(result.output), changes };
}

function maskText(text: string): string {
  return maskCredentials(text.toWellFormed());
}

/** Masks each string by itself, which leaves the record valid JSON and its numbers as they were written. */
function maskRecord(text: string): string {
  if (text.isWellFormed() && !text.includes("\\ud") && !findCredential(text)) return text;
  let previous = "";
  return text.replace(JSON_STRING, (literal) => {
    const masked = JSON.stringify(maskText(JSON.parse(literal)));
    // A header is known for a credential only by its key and its value together.
    const field = `${previous}:${masked}`;
    previous = masked;
    if (!findCredential(field)) return masked;
    previous = '"[credential removed]"';
    return previous;
  });
}
