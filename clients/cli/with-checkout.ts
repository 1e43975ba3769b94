import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { maskCredentials } from "../../core/protocol/credentials.ts";
import { errorCode, FileError } from "../formats/file-error.ts";
import { UsageError } from "./errors.ts";

/** The second alternative matches ssh's short form, such as git@example.com:team/tasks.git. */
const ALLOWED_GIT_URL = /^(?:https|ssh|file):\/\/|^\w[\w.-]*@\w[\w.-]*:(?!:)/i;
const ANY_URL = /^[\w+.-]+:(?:\/\/|:)/;

/** Calls `read` on a local folder, or for a git URL, on a shallow clone that is deleted afterwards. */
export async function withCheckout<T>(source: string, read: (folder: string) => Promise<T>): Promise<T> {
  if (!ALLOWED_GIT_URL.test(source)) {
    if (ANY_URL.test(source)) throw new UsageError("A git URL must be https, ssh or file.");
    return read(source);
  }
  const folder = await mkdtemp(join(tmpdir(), "tavernbench-clone-"));
  try {
    const env = {
      ...process.env,
      GIT_ALLOW_PROTOCOL: "https:ssh:file",
      GIT_TERMINAL_PROMPT: "0",
      GIT_LFS_SKIP_SMUDGE: "1",
    };
    await promisify(execFile)("git", ["clone", "--quiet", "--depth", "1", "--", source, folder], { env }).catch(
      (error) => {
        const why =
          errorCode(error) === "ENOENT" ? "git is not installed." : maskCredentials(String(error.stderr)).trim();
        throw new FileError(`Cannot clone it: ${why}`);
      },
    );
    return await read(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
