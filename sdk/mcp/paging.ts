import { z } from "zod";
import { isJsonObject, type JsonObject, utf8Length } from "../../core/protocol/json.ts";
import { ConfigurationError } from "../errors.ts";

/** MCP hosts cut a longer reply short, or hide it from the model. */
const MAX_REPLY_BYTES = 50_000;
/** This leaves room for the list of further calls. */
const PAGE_BYTES = 40_000;
/** A value this small is never cut, since saying where it goes on would take about as much room. */
const SMALL_BYTES = 300;

export const Place = z.object({
  path: z.string().startsWith("/").optional().describe("Only to read on in a long reply. Copy it from `more`."),
  from: z.int().min(0).optional().describe("Goes with path."),
});
/** A JSON Pointer into a reply, and how many of that value's items, characters or fields to skip. */
export type Place = { path: string; from: number };

export interface ToolCall {
  tool: string;
  arguments: JsonObject;
}

/**
 * Returns a reply that fits a host as it is. A longer one keeps its fields, with its long lists and texts cut short,
 * and gains `more`: the calls that read on from each cut. A place names a position and not a page's number, so it stays
 * right while a run's history grows.
 */
export function pageOf(reply: unknown, asked: Partial<Place>, callFor: (place: Place) => ToolCall): unknown {
  const { path = "", from = 0 } = asked;
  if (!path && from > 0) throw new ConfigurationError("The argument from needs path. Copy both from `more`.");
  if (!path && bytesOf(reply) <= MAX_REPLY_BYTES) return reply;
  const cuts: Place[] = [];
  const value = shorten(valueAt(reply, path), { path, from }, PAGE_BYTES, cuts);
  const page = path ? { path, from, value } : (value as JsonObject);
  return cuts.length > 0 ? { more: cuts.map(callFor), ...page } : page;
}

/** Returns as much of a value, from `place.from` on, as fits `room` bytes. It adds to `cuts` where the rest begins. */
function shorten(value: unknown, place: Place, room: number, cuts: Place[]): unknown {
  if (place.from === 0 && bytesOf(value) <= Math.max(room, SMALL_BYTES)) return value;
  if (typeof value === "string") return shortenText(value, place, room, cuts);
  if (Array.isArray(value)) return takeEntries(Object.entries(value), place, room, cuts).map(([, item]) => item);
  if (!isJsonObject(value)) return value;

  const entries = Object.entries(value);
  const outlineBytes = entries.reduce(
    (sum, [key, field]) => sum + bytesOf([key]) + Math.min(bytesOf(field), SMALL_BYTES),
    0,
  );
  // An object keeps every field if there is room for a little of each, and is otherwise cut like a list.
  if (place.from > 0 || outlineBytes > room) return Object.fromEntries(takeEntries(entries, place, room, cuts));
  room -= outlineBytes;
  // Earlier fields get the room first, which puts a run's briefing and observation before its history.
  return Object.fromEntries(
    entries.map(([key, field]) => {
      if (bytesOf(field) <= SMALL_BYTES) return [key, field];
      const shown = shorten(field, inside(place, key), room, cuts);
      room -= bytesOf(shown);
      return [key, shown];
    }),
  );
}

function shortenText(text: string, { path, from }: Place, room: number, cuts: Place[]): string {
  let shown = text.slice(from, from + Math.max(room, 0));
  while (shown && bytesOf(shown) > room) shown = shown.slice(0, Math.floor(shown.length * 0.9));
  if (from + shown.length >= text.length) return shown;
  // A cut must not part the two halves of a surrogate pair.
  shown = shown.replace(/[\ud800-\udbff]$/, "");
  cuts.push({ path, from: from + shown.length });
  return shown;
}

function takeEntries(entries: [string, unknown][], place: Place, room: number, cuts: Place[]): [string, unknown][] {
  const taken: [string, unknown][] = [];
  for (const [key, item] of entries.slice(place.from)) {
    const bytes = bytesOf([key, item]);
    if (bytes > room) {
      // An item is cut only when a whole page would not hold it.
      if (room === PAGE_BYTES) taken.push([key, shorten(item, inside(place, key), room, cuts)]);
      break;
    }
    taken.push([key, item]);
    room -= bytes;
  }
  const from = place.from + taken.length;
  if (from < entries.length) cuts.push({ path: place.path, from });
  return taken;
}

function inside({ path }: Place, key: string): Place {
  return { path: `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`, from: 0 };
}

function valueAt(reply: unknown, path: string): unknown {
  let value = reply;
  for (const part of path.split("/").slice(1)) {
    const key = part.replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key))
      throw new ConfigurationError("The reply has nothing at that path. Copy it from `more`, or leave it out.");
    value = (value as JsonObject)[key];
  }
  return value;
}

function bytesOf(value: unknown): number {
  return utf8Length(JSON.stringify(value) ?? "");
}
