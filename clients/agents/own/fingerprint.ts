import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { sha256Hex } from "../../../core/protocol/digest.ts";
import { isPlain, SCRIPT } from "./secrets.ts";

const SOURCE = /\.(?:py|[cm]?[jt]sx?|sh|rb|jar|go)$/i;
const MAX_FILE_BYTES = 64 * 2 ** 20;

/**
 * A command as it may be recorded: the name of its script or program, and a hash of the command and of the code that it
 * names. What that code imports is not covered.
 */
export function describeCommand(command: string): string {
  const words = wordsOf(command);
  const pythonModules = words.flatMap((word, index) => (words[index - 1] === "-m" ? word.replaceAll(".", "/") : []));
  const paths = [
    ...words.filter((word) => SOURCE.test(word) || word.startsWith("./")),
    ...pythonModules.flatMap((path) => [`${path}.py`, `${path}/__main__.py`]),
  ];
  return describe(command, paths.flatMap(hashOfFile));
}

/** The same as release 0.1.0 recorded it, with no hash of the code, so that its sets can still be resumed. */
export function describeCommandAlone(command: string): string {
  return describe(command, []);
}

/** A module as it may be recorded: a hash of its file. */
export function describeModule(path: string): string {
  return `hash ${hashOfFile(path).join().slice(0, 8)}`;
}

function describe(command: string, fileHashes: string[]): string {
  const words = command.trim().split(/[\s"']+/);
  const name = words.find((word) => SCRIPT.test(word)) ?? words.slice(0, 1).find(isPlain) ?? "command";
  return `${basename(name).slice(0, 100)} with hash ${sha256Hex([command.trim(), ...fileHashes].join("\n")).slice(0, 8)}`;
}

function wordsOf(command: string): string[] {
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|[^\s"';&|]+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
}

function hashOfFile(path: string): string[] {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? [sha256Hex(readFileSync(path))] : [];
  } catch {
    // The word only looked like a path.
    return [];
  }
}
