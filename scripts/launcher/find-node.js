import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, say, WORKSPACE } from "./shell.js";

const FETCHED_MAJOR = 24;
const TOOLCHAIN = join(WORKSPACE, ".toolchain");

/** Where to get a Node, in order of preference. */
const SOURCES = [
  {
    name: "conda-forge",
    tool: "micromamba",
    node: join(TOOLCHAIN, "bin", "node"),
    args: [
      "create",
      "--yes",
      "--prefix",
      TOOLCHAIN,
      "--override-channels",
      "--channel",
      "conda-forge",
      `nodejs=${FETCHED_MAJOR}`,
    ],
  },
  {
    name: "the npm package node",
    tool: "npm",
    node: join(TOOLCHAIN, "node_modules", "node", "bin", "node"),
    args: ["install", "--prefix", TOOLCHAIN, "--no-audit", "--no-fund", `node@${FETCHED_MAJOR}`],
  },
];
/** This file is written last, so that an interrupted download is never taken for a working Node. */
const READY_MARKER = join(TOOLCHAIN, "ready");

/**
 * Tells whether a Node version can run the project. miniflare crashes on Node 20, and needs features of 22.19 that Node
 * 23 never received.
 * @param {string} version
 * @returns {boolean}
 */
export function isSuitable(version) {
  const [major = 0, minor = 0] = version.replace("v", "").split(".").map(Number);
  return major >= 24 || (major === 22 && minor >= 19);
}

/** @returns {string | undefined} */
export function findNode() {
  if (isSuitable(process.version)) return process.execPath;
  return existsSync(READY_MARKER) ? SOURCES.map(({ node }) => node).find(existsSync) : undefined;
}

/** @returns {string} */
export function fetchNode() {
  const failures = [];
  for (const { name, tool, node, args } of SOURCES.filter(({ tool }) => attempt(tool, ["--version"]).ok)) {
    say(`Node ${process.version} is too old, so fetching Node ${FETCHED_MAJOR} from ${name} into ${TOOLCHAIN}`);
    rmSync(TOOLCHAIN, { recursive: true, force: true });
    const { ok, output } = attempt(tool, args);
    if (ok && attempt(node, ["--version"]).ok) {
      writeFileSync(READY_MARKER, "");
      return node;
    }
    failures.push(output);
  }
  throw new Error(`${failures.join("\n")}\nCould not fetch Node. Install Node 22.19 or later, and run this again.`);
}
