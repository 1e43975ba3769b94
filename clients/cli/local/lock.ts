import { join } from "node:path";
import { openDatabase } from "./sqlite.ts";

const SQLITE_BUSY = 5;

/**
 * Takes a data folder's lock, and returns the function that releases it, or null when another process holds it. SQLite
 * provides an operating-system file lock, which is released when its holder dies, even by SIGKILL.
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

/** Waits briefly for the lock, since its holder may only be another process that is making this same check. */
export function isLocked(folder: string): boolean {
  const release = tryLock(folder, 30);
  release?.();
  return release === null;
}
