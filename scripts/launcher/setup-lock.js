import { mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { say, WORKSPACE } from "./shell.js";

const LOCK = join(WORKSPACE, ".setup-lock");

/**
 * Lets one launcher at a time install and build. The lock is a symbolic link whose target is the holder's process id,
 * so it is created atomically with its content, and a dead holder can be detected.
 * @template T
 * @param {() => T} work
 * @returns {Promise<T>}
 */
export async function withSetupLock(work) {
  mkdirSync(WORKSPACE, { recursive: true });
  for (let waited = false; !tryLock(); waited = true) {
    if (!waited) say("Waiting for another set-up in this folder");
    await sleep(250);
  }
  try {
    return work();
  } finally {
    rmSync(LOCK, { force: true });
  }
}

/** @returns {boolean} */
function tryLock() {
  try {
    symlinkSync(String(process.pid), LOCK);
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  try {
    process.kill(Number(readlinkSync(LOCK)), 0);
    return false;
  } catch (error) {
    if (codeOf(error) !== "ESRCH") return false;
    rmSync(LOCK, { force: true });
    return tryLock();
  }
}

/**
 * @param {unknown} error
 * @returns {string | undefined}
 */
function codeOf(error) {
  return /** @type {NodeJS.ErrnoException} */ (error).code;
}
