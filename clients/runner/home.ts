import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where the local lab and the copies of data sets are kept. */
export function homeFolder(): string {
  return resolve(process.env.TAVERNBENCH_HOME || join(homedir(), ".tavernbench"));
}
