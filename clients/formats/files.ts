import { lstat, mkdir, open, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { createGunzip } from "node:zlib";
import {
  decodeJson,
  decoderFor,
  decodeText,
  MAX_FILE_MIB,
  NOT_TEXT,
  UnreadableText,
} from "../../core/protocol/decode-text.ts";
import { randomHex } from "../../core/protocol/digest.ts";
import { errorCode, FileError, withFile } from "./file-error.ts";

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

export async function makeFolder(path: string): Promise<void> {
  await withFile(`make the folder ${path}`, () => mkdir(path, { recursive: true }));
}

/** Creates the file's parent folder, and refuses a path at which there is a symbolic link or any other non-file. */
export function prepareToWrite(path: string): Promise<void> {
  return withFile(`write ${path}`, async () => {
    await mkdir(dirname(path), { recursive: true });
    const existing = await lstat(path).catch((error: unknown) =>
      errorCode(error) === "ENOENT" ? null : Promise.reject(error),
    );
    if (existing && !existing.isFile()) {
      throw new FileError(
        `Cannot write ${path}: it is ${existing.isSymbolicLink() ? "a symbolic link" : "not a plain file"}.`,
      );
    }
  });
}

/**
 * Writes a file atomically, with mode 0600. The final rename replaces a symbolic link that appears meanwhile, whereas
 * the packages for atomic writes would follow it, which is why none is used.
 */
export async function writePrivateFile(path: string, text: string | AsyncIterable<string>): Promise<void> {
  await prepareToWrite(path);
  const temporary = `${path}.${randomHex(4)}.tmp`;
  await withFile(`write ${path}`, async () => {
    try {
      await writeFile(temporary, text, { mode: 0o600, flag: "wx" });
      await rename(temporary, path);
    } finally {
      await rm(temporary, { force: true });
    }
  });
}

export function writeJsonFile(path: string, value: unknown): Promise<void> {
  return writePrivateFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

export function readTextFile(path: string): Promise<string> {
  return readAs(path, decodeText);
}

/** Reads text whose lines may end in CRLF or CR, and ends each in LF. */
export async function readPlainText(path: string): Promise<string> {
  return (await readTextFile(path)).replace(/\r\n?/g, "\n");
}

export function readJsonFile(path: string): Promise<unknown> {
  return readAs(path, (bytes) => decodeJson(decodeText(bytes)));
}

/** Reads a text file a chunk at a time, through gunzip if it is gzipped. */
export async function* streamTextFile(path: string): AsyncGenerator<string> {
  const handle = await withFile(`read ${path}`, () => open(path));
  try {
    const { buffer: start } = await withFile(`read ${path}`, () => handle.read(Buffer.alloc(2), 0, 2, 0));
    const stored = handle.createReadStream({ start: 0, autoClose: false });
    let decoder: ReturnType<typeof decoderFor> | undefined;
    for await (const bytes of start.equals(GZIP_MAGIC) ? stored.compose(createGunzip()) : stored) {
      decoder ??= decoderFor(bytes);
      yield decoder.decode(bytes, { stream: true });
    }
    yield decoder?.decode() ?? "";
  } catch (error) {
    const code = errorCode(error) ?? "";
    if (code.startsWith("Z_")) throw new FileError(`Cannot read ${path}: its gzip data is damaged or cut short.`);
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") throw new FileError(`Cannot read ${path}: ${NOT_TEXT}.`);
    throw error;
  } finally {
    await handle.close();
  }
}

async function readAs<T>(path: string, decode: (bytes: Uint8Array) => T): Promise<T> {
  const bytes = await withFile(`read ${path}`, async () => {
    if ((await stat(path)).size > MAX_FILE_MIB * 2 ** 20)
      throw new FileError(`Cannot read ${path}: it is over ${MAX_FILE_MIB} MiB.`);
    return readFile(path);
  });
  try {
    return decode(bytes);
  } catch (error) {
    throw error instanceof UnreadableText ? new FileError(`Cannot read ${path}: ${error.message}.`) : error;
  }
}
