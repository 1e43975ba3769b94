import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { parseJson } from "../../../core/protocol/parse-json.ts";
import { clipped } from "../../../core/protocol/wording.ts";
import { findDomain } from "../../../scenarios/tau/builds.ts";
import { JsonError, loads } from "../../../scenarios/tau/python/json.ts";
import type { Dict, Value } from "../../../scenarios/tau/python/values.ts";
import { Folder } from "../datasets/folder.ts";
import { parsed, readPythonJson, withExactArguments } from "../datasets/tasks.ts";
import { FileError } from "../file-error.ts";
import { streamTextFile } from "../files.ts";
import { FirstEditionReader } from "./first-edition.ts";
import { guessDomain } from "./guess-domain.ts";
import { jsonPieces } from "./json-pieces.ts";
import { ChatLogReader } from "./logs/chat-log.ts";
import { Tau2LogReader } from "./logs/tau2-log.ts";
import { type OpenScenario, readOwnExport } from "./own-export.ts";
import type { Reader } from "./reader.ts";
import { refuseFile } from "./refuse-file.ts";
import type { Results } from "./results.ts";
import { SecondEditionReader } from "./second-edition.ts";

const RESULTS_NAME = /\.(?:json|jsonl|ndjson)(?:\.gz)?$/;
const MAX_FOLDER_DEPTH = 3;
/** This leaves room for the repeats that a merged file may have. */
const MAX_ENTRIES = 2 * LIMITS.slots;

/** What a file that is mistaken for results may be, by a key of its first entry. */
const OTHER_CONTENTS = [
  { keys: ["role"], why: 'it holds bare messages. Write each conversation on one line, as {"messages": [...]}' },
  {
    keys: ["instruction", "user_scenario"],
    why: "it holds tasks, and not results. Add its folder with tavernbench datasets add",
  },
  {
    keys: ["trial_set", "report"],
    why: "it is a report, which holds no conversations. Save the runs with tavernbench export",
  },
  {
    keys: ["trajectory_id", "resourceSpans"],
    why: "the lab writes ATIF and OTLP, and reads neither. Export the runs with no --format",
  },
];

/** The file is readable, but holds something else than runs. */
class NotResults extends FileError {}

export interface ReadOptions {
  open: OpenScenario;
  warn(message: string): void;
  /** A data set was named to grade on, so a domain with an unknown name is a variant of a known one, and not a log. */
  hasDataset?: boolean;
  /** Reads τ²-bench's results as a log, whatever their domain. */
  asLog?: boolean;
}

/** Reads results files and exported runs, and folders of them. A file that is named must hold runs. */
export async function readPaths(paths: string[], options: ReadOptions): Promise<Results[]> {
  const found: Results[] = [];
  for (const path of new Set(paths)) {
    const isFolder = (await stat(path).catch(() => null))?.isDirectory();
    const read = isFolder ? await readFolder(await Folder.open(path), options, 1) : await readFile(path, options);
    if (read.length === 0) refuseFile(path, "it has no results. Results are in .json or .jsonl files, gzipped or not");
    found.push(...read);
  }
  return found;
}

async function readFolder(folder: Folder, options: ReadOptions, depth: number): Promise<Results[]> {
  const found: Results[] = [];
  for (const name of folder.names.filter((entry) => !entry.startsWith("."))) {
    const isPartOfResults = name === "simulations" && folder.has("results.json");
    if (folder.folderNames.includes(name)) {
      const inner = depth < MAX_FOLDER_DEPTH && !isPartOfResults && (await folder.inner(name));
      if (inner) found.push(...(await readFolder(inner, options, depth + 1)));
    } else if (RESULTS_NAME.test(name)) {
      const read = await readFile(String(folder.find(name)), options).catch((error: unknown) => {
        if (!(error instanceof NotResults)) throw error;
        options.warn(error.message.replace("Cannot import", "Passed over"));
      });
      found.push(...(read ?? []));
    }
  }
  return found;
}

/** τ²-bench's header names the domain, and is known only after its runs, so a file that proves to be a log is read again. */
async function readFile(file: string, options: ReadOptions): Promise<Results[]> {
  const found = await readWith(undefined, file, options);
  const [results] = found;
  if (options.asLog && results?.edition === "tau-bench")
    refuseFile(file, "--as-log is for τ²-bench's results, and these are τ-bench's");
  if (results?.edition !== "tau2-bench" || !(options.asLog || lacksDomain(results, file, options))) return found;
  return readWith(new Tau2LogReader(results), file, options);
}

/** A name such as airline_strict, with airline's tools, is more likely to be meant for grading, so the user must choose. */
function lacksDomain(results: Results, file: string, { hasDataset, warn }: ReadOptions): boolean {
  const { domain } = results;
  if (!domain || hasDataset || findDomain(domain.replace(/-workflow$/, ""))) return false;
  const like = guessDomain({ ...results, tasks: () => [] });
  if (like && domain.toLowerCase().includes(like.id))
    refuseFile(
      file,
      `it is from the ${clipped(domain, 60)} domain, which the lab does not have. Its tools are those of ${like.id}. If it is a variant of that, name its data set with --dataset. To read it with no grade, add --as-log`,
    );
  warn(`The lab does not have the ${clipped(domain, 60)} domain, so ${file} is read as a log, and is not graded.`);
  return true;
}

async function readWith(chosen: Reader | undefined, file: string, options: ReadOptions): Promise<Results[]> {
  const { open, warn } = options;
  const exports: Results[] = [];
  let [reader, header, count] = [chosen, undefined as Dict | undefined, 0];
  const add = (entry: Value, line = 1) => {
    if (++count > MAX_ENTRIES) refuseFile(file, `a set holds ${LIMITS.slots} runs. Split the file`);
    reader ??= readerFor(file, entry, warn);
    reader.add(withExactArguments(entry), line);
  };
  for await (const { text, isElement, line } of jsonPieces(file, streamTextFile(file), "simulations")) {
    const value = parsePiece(text, isElement ? `${file}, entry ${count}` : `${file}, line ${line}`);
    const has = (key: string) => value instanceof Map && value.has(key);
    if (has("trace") && has("integrity")) exports.push(await readOwnExport(file, parseJson(text), open));
    else if (isElement || !(has("simulations") || has("simulation_index") || (has("info") && has("tasks"))))
      add(value, line);
    else if (header)
      refuseFile(file, "it holds two results files, one after the other. Save them apart, and name both");
    else header = value as Dict;
  }
  if (header && count === 0) for await (const simulation of simulationsBeside(file, header)) add(simulation);
  // Under a header, an entry that looked like a bare conversation is a simulation that lacks a field.
  if (header && reader instanceof ChatLogReader) return readWith(new SecondEditionReader(file), file, options);
  if (!reader && exports.length === 0) throw new NotResults(`Cannot import ${file}: it has no results.`);
  return [...(reader ? [reader.finish(header)] : []), ...exports];
}

function parsePiece(text: string, place: string): Value {
  try {
    return loads(text);
  } catch (error) {
    if (error instanceof JsonError)
      throw new FileError(`Cannot read ${place}: it is not valid JSON: ${error.message}.`);
    throw error;
  }
}

/** A file's first entry shows which format it is in. */
function readerFor(file: string, entry: Value, warn: ReadOptions["warn"]): Reader {
  const has = (...keys: string[]) => entry instanceof Map && keys.some((key) => entry.has(key));
  if (has("traj")) return new FirstEditionReader(file);
  if (has("termination_reason") || (has("task_id") && has("reward_info"))) return new SecondEditionReader(file);
  if (has("messages")) {
    if (has("cause_action_sequence"))
      warn(
        `${file} is from export --format jsonl, so it is read as a log. To grade its runs, export them with no --format.`,
      );
    return new ChatLogReader(file, warn);
  }
  const why =
    OTHER_CONTENTS.find(({ keys }) => has(...keys))?.why ??
    "it is not a results file. τ-bench's is a list of {task_id, reward, info, traj, trial}, τ²-bench's is {info, tasks, simulations}, and a log has one {messages} on each line";
  throw new NotResults(`Cannot import ${file}: ${why}.`);
}

/** τ²-bench may keep each simulation in a file of its own, in a simulations/ folder beside the header. */
async function* simulationsBeside(file: string, header: Dict): AsyncGenerator<Value> {
  const index = parsed(
    z.array(z.object({ id: z.string() })).nullish(),
    withExactArguments(header.get("simulation_index") ?? null),
    `${file}, simulation_index`,
  );
  const folder = await (await Folder.open(dirname(file))).inner("simulations");
  const names = folder?.names.filter((name) => name.endsWith(".json") && !name.startsWith(".")) ?? [];
  const wanted = index?.map(({ id }) => `${id.toLowerCase()}.json`) ?? names;
  const [unlisted] = new Set(names).difference(new Set(wanted));
  if (unlisted) refuseFile(file, `simulations/${clipped(unlisted, 80)} is not in its simulation_index`);
  for (const name of wanted) {
    const path = folder?.find(name);
    if (!path) refuseFile(file, `its simulation_index lists simulations/${clipped(name, 80)}, which is not there`);
    yield await readPythonJson(path);
  }
}
