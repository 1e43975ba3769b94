import { lstat, mkdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { randomHex } from "../../protocol/digest.ts";
import { parseJson } from "../../protocol/parse-json.ts";
import { errorCode, FileError, withFile } from "./errors.ts";

/** Well above the largest export, even indented and in UTF-16. */
const MAX_READ_MIB = 256;

export async function makeFolder(path: string): Promise<void> {
  await withFile(`make the folder ${path}`, () => mkdir(path, { recursive: true }));
}

/** Makes the folder, and refuses a path that holds a symbolic link or anything else but a plain file. */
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

/** Mode 0600, whole or not at all. A rename replaces a link that appears meanwhile, and never follows it. */
export async function writePrivateFile(path: string, text: string): Promise<void> {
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

/** Reads UTF-8, with or without a byte order mark, and the UTF-16 that PowerShell's `>` writes. */
export function readTextFile(path: string): Promise<string> {
  return withFile(`read ${path}`, async () => {
    if ((await stat(path)).size > MAX_READ_MIB * 2 ** 20)
      throw new FileError(`Cannot read ${path}: it is over ${MAX_READ_MIB} MiB.`);
    const bytes = await readFile(path);
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      throw new FileError(`Cannot read ${path}: it is not ${encoding.toUpperCase()} text.`);
    }
  });
}

export async function readJsonFile(path: string): Promise<unknown> {
  const text = await readTextFile(path);
  try {
    return parseJson(text);
  } catch (error) {
    // The parser's message can quote the file, so only the place is kept.
    const place = /line \d+ column \d+/.exec(String(error))?.[0];
    const why =
      text.trim() === "" ? "it is empty" : `it is not valid JSON${place ? ` (${place})` : ""}. It may be cut short`;
    throw new FileError(`Cannot read ${path}: ${why}.`);
  }
}
