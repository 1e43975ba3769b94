import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

/**
 * Takes a data folder's lock, and returns the function that releases it, or null when another process holds it.
 * It is SQLite's file lock because that is the operating system's: it goes with its holder, even after a SIGKILL.
 */
export function tryLock(folder: string, waitMs: number): (() => void) | null {
  const database = openDatabase(join(folder, "lock"));
  try {
    database.exec(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE`);
    return () => database.close();
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return null;
    throw error;
  }
}

/** Waits a moment, in case the holder is only another process that is asking the same. */
export function isLocked(folder: string): boolean {
  const release = tryLock(folder, 30);
  release?.();
  return release === null;
}

function openDatabase(path: string): DatabaseSync {
  // Node 22 announces node:sqlite as experimental, on the standard error that --json keeps for errors.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return new (process.getBuiltinModule("node:sqlite").DatabaseSync)(path);
  } finally {
    process.emitWarning = emitWarning;
  }
}
