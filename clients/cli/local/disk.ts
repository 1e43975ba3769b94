import { statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { megabytes } from "../../../core/protocol/figures.ts";
import { errorCode } from "../../formats/file-error.ts";

/** With less than this, one large trace or data set would not fit. */
const MIN_FREE_BYTES = 20_000_000;

/** Says that the disk under a data folder is full, or nearly so. Returns null if it has room, or does not tell. */
export async function findDiskProblem(folder: string): Promise<string | null> {
  const lack = await findLack(folder);
  return lack && `The disk that holds the local lab's data, in ${folder}, is ${lack}. Free some space, and try again.`;
}

/** Names a full disk in an error from `work`. workerd's own errors do not name it, and the log cannot be written. */
export async function namingFullDisk<T>(folder: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const problem = await findDiskProblem(folder);
    // The error keeps its class, since a caller may handle it, and the disk may not be its cause.
    if (problem && error instanceof Error && !error.message.includes(problem))
      error.message = `${problem}\nThe error was: ${error.message}`;
    throw error;
  }
}

async function findLack(path: string): Promise<string | null> {
  try {
    const { bavail, bsize, blocks, files, ffree } = await statfs(path);
    // Some file systems give a total of zero for what they do not count.
    if (files > 0 && ffree === 0) return "full: it can hold no more files";
    if (blocks === 0 || bavail * bsize >= MIN_FREE_BYTES) return null;
    return bavail === 0 ? "full" : `nearly full, with ${megabytes(bavail * bsize)} free`;
  } catch (error) {
    // A full disk can be the reason that the folder was never made.
    return errorCode(error) === "ENOENT" && dirname(path) !== path ? findLack(dirname(path)) : null;
  }
}
