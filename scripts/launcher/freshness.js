import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./shell.js";

export const STAMP_FILE = join(ROOT, "dist", "stamp");

const SOURCE_FOLDERS = [
  "clients",
  "core",
  "durable",
  "log",
  "migrations",
  "models",
  "scenarios",
  "scripts",
  "sdk",
  "store",
  "web",
  "worker",
];
const SOURCE_FILES = ["package.json", "package-lock.json", "wrangler.toml", ".git/logs/HEAD"];
const GENERATED = ["scenarios/missing-apprentice/distances.generated.json", "worker/environment.generated.json"];

/**
 * Tells whether node_modules holds the versions that the lock file pins, however they were installed.
 * @returns {boolean}
 */
export function isInstalled() {
  const installed = packagesIn("node_modules/.package-lock.json");
  return Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/** @returns {boolean} */
export function isBuilt() {
  const present = [STAMP_FILE, ...GENERATED.map((file) => join(ROOT, file))].every((file) => existsSync(file));
  return present && readFileSync(STAMP_FILE, "utf8") === sourceStamp();
}

/**
 * Returns a hash that changes whenever a source file or the current commit does. The commit counts because the build
 * embeds it for every run to record.
 * @returns {string}
 */
export function sourceStamp() {
  const files = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)),
  );
  const hash = createHash("sha256");
  for (const file of [...files, ...SOURCE_FILES].sort()) {
    const stats = existsSync(join(ROOT, file)) ? statSync(join(ROOT, file)) : null;
    if (stats?.isFile() && !/\.(test\.|generated\.|tsbuildinfo$|pyc$)/.test(file))
      hash.update(`${file} ${stats.size} ${stats.mtimeMs}\n`);
  }
  return hash.digest("hex");
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  const path = join(ROOT, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}
