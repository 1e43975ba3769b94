import { Buffer } from "node:buffer";
import { gunzipSync, gzipSync } from "node:zlib";
import { type SQL, sql } from "drizzle-orm";

/** Chunks travel as hex, because D1 sends a blob as a JSON array of numbers. In hex, a chunk fills half a 2 MB row. */
const CHUNK_BYTES = 500_000;

/** Gzips a long text and splits it into chunks that fit D1's rows. */
export function pack(text: string): { chunks: { position: number; bytes: SQL }[]; storedBytes: number } {
  const gzipped = gzipSync(text);
  const chunks = Array.from({ length: Math.ceil(gzipped.length / CHUNK_BYTES) }, (_, position) => ({
    position,
    bytes: sql`unhex(${gzipped.toString("hex", position * CHUNK_BYTES, (position + 1) * CHUNK_BYTES)})`,
  }));
  return { chunks, storedBytes: gzipped.length };
}

/** Reverses `pack`. Returns null when the bytes are corrupt or would expand beyond `maxOutputLength`. */
export function unpack(chunks: { hex: string }[], maxOutputLength: number): string | null {
  try {
    return gunzipSync(Buffer.concat(chunks.map(({ hex }) => Buffer.from(hex, "hex"))), { maxOutputLength }).toString();
  } catch {
    return null;
  }
}
