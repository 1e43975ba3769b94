import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const USUAL_HOME = join(homedir(), ".tavernbench");

/** Where the local lab and the copies of data sets are kept. */
export function homeFolder(): string {
  return resolve(process.env.TAVERNBENCH_HOME || USUAL_HOME);
}
