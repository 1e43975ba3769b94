import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openDatabase } from "./sqlite.ts";

/** The folder also holds workerd's own metadata.sqlite, which has the alarms. */
const OBJECT_FILE = /^[0-9a-f]{64}\.sqlite$/;

/**
 * Removes the files of Durable Objects that store nothing. workerd leaves one behind for every run that has been handed
 * over or deleted. It must not be running, since it would go on writing to a removed file that it has open.
 */
export function removeEmptyObjects(folder: string): void {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => OBJECT_FILE.test(name)) : [];
  for (const path of names.map((name) => join(folder, name))) {
    try {
      if (isEmpty(path)) for (const suffix of ["-wal", "-shm", ""]) rmSync(path + suffix, { force: true });
    } catch {
      // A file that cannot be read may hold a run, so it stays.
    }
  }
}

/** A file's size would not tell, because after a crash a whole run can be in the write-ahead log beside it. */
function isEmpty(path: string): boolean {
  const database = openDatabase(path);
  try {
    return database.prepare("SELECT 1 FROM sqlite_master WHERE name NOT GLOB '_cf_*'").get() === undefined;
  } finally {
    database.close();
  }
}
