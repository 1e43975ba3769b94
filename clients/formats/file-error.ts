import { TavernBenchError } from "../../sdk/errors.ts";

/** A file that cannot be read or written. */
export class FileError extends TavernBenchError {
  override readonly name = "FileError";
}

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EACCES: "permission is denied",
  EISDIR: "it is a folder",
  ENOTDIR: "a part of the path is not a folder",
  EEXIST: "a part of the path is not a folder",
  ENOSPC: "the disk is full",
  EROFS: "the file system is read-only",
};

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

/** Turns a system error from `work` into one that says what was being done, such as "read run.json". */
export async function withFile<T>(doing: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof TavernBenchError || !(error instanceof Error)) throw error;
    throw new FileError(`Cannot ${doing}: ${REASONS[errorCode(error) ?? ""] ?? error.message}.`);
  }
}
