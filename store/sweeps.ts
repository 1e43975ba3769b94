import type { Sweep } from "../core/protocol/status.ts";
import type { Database } from "./database.ts";
import { sweeps } from "./schema.ts";

/** The last result of each sweep. */
export function listSweeps(db: Database): Promise<Sweep[]> {
  return db.select().from(sweeps).orderBy(sweeps.name);
}

export async function recordSweep(db: Database, result: Sweep): Promise<void> {
  await db.insert(sweeps).values(result).onConflictDoUpdate({ target: sweeps.name, set: result });
}
