import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { findCredential } from "../../protocol/credentials.ts";
import { DatasetContent, type Task } from "../../protocol/dataset.ts";
import { DOMAINS } from "../../scenarios/registry.ts";
import { findDatasetFault } from "../../scenarios/tau/dataset.ts";
import type { Domain } from "../../scenarios/tau/domain.ts";
import { dumps } from "../../scenarios/tau/python/json.ts";
import type { Value } from "../../scenarios/tau/python/values.ts";
import { FileError, withFile } from "../cli/errors.ts";
import { readTextFile } from "../cli/files.ts";
import { notice } from "../cli/output.ts";
import { PythonError, readPythonTasks } from "./python-tasks.ts";
import { parsed, readPythonJson, taskFrom, UpstreamTask, withExactArguments } from "./tasks.ts";

const TASK_FIELDS = [...Object.keys(UpstreamTask.shape), "annotator"];
const TASK_FILE = /^tasks_([a-z][\w-]*)\.(py|json)$/;
const MAX_DEPTH = 6;
const MAX_FOLDERS = 5000;

/** A folder's entries by their names in lower case. */
type Listing = Map<string, Dirent>;

/** Reads and checks every domain in a τ-bench checkout, or in any folder that is laid out like one. */
export async function readCheckout(root: string): Promise<DatasetContent[]> {
  const found: DatasetContent[] = [];
  const folders = [{ path: root, depth: 0 }];
  let secondEdition = false;
  for (const { path, depth } of folders) {
    const listing = await list(path);
    if ([...listing.keys()].some((name) => TASK_FILE.test(name)) && !listing.has("split_tasks.json")) {
      found.push(await new DomainFolder(root, path, listing).read());
      continue;
    }
    secondEdition ||= listing.has("split_tasks.json");
    // A symbolic link is not a directory here, so none is followed.
    const inner = [...listing.values()].filter(
      (entry) => entry.isDirectory() && !/^\.|^node_modules$|^venv$/.test(entry.name),
    );
    if (depth < MAX_DEPTH && folders.length < MAX_FOLDERS)
      folders.push(...inner.map(({ name }) => ({ path: join(path, name), depth: depth + 1 })));
  }
  if (found.length > 0) return found;
  const why = secondEdition
    ? "It looks like τ²-bench, which this release does not read."
    : "No folder in it has a tasks_test.py or a tasks_test.json.";
  throw new FileError(`Found no data set. ${why}`);
}

async function list(path: string): Promise<Listing> {
  const entries = await withFile(`read the folder ${path}`, () => readdir(path, { withFileTypes: true }));
  return new Map(entries.sort((a, b) => (a.name < b.name ? -1 : 1)).map((entry) => [entry.name.toLowerCase(), entry]));
}

class DomainFolder {
  readonly #root: string;
  readonly #path: string;
  readonly #listing: Listing;

  constructor(root: string, path: string, listing: Listing) {
    this.#root = root;
    this.#path = path;
    this.#listing = listing;
  }

  async read(): Promise<DatasetContent> {
    const data = this.#find(this.#listing, "data");
    const beside = data ? await list(data) : this.#listing;
    const hasTable = (table: string) => table !== "users" && beside.has(`${table}.json`);
    const owner = DOMAINS.find(({ records }) => Object.keys(records).some(hasTable));
    const domain = owner ?? DOMAINS.find(({ id }) => id === basename(this.#path).toLowerCase());
    if (!domain)
      this.#fail(`it has no tables of ${DOMAINS.map(({ id }) => id).join(" or ")}, and is not named after one`);

    // A folder with no database of its own brings tasks for the built-in one.
    const builtIn = owner || data ? undefined : domain.sample();
    const policyFile = this.#find(this.#listing, "wiki.md") ?? this.#find(this.#listing, "policy.md");
    const policy = policyFile ? (await readTextFile(policyFile)).replace(/\r\n?/g, "\n") : builtIn?.policy;
    if (!policy) this.#fail("it has no policy, in wiki.md or policy.md");

    const tables = builtIn?.tables ?? (await this.#tables(domain, beside));
    const content = { scenario_id: domain.id, edition: "tau-bench", policy, tables, splits: await this.#splits() };
    const checked = parsed(DatasetContent, content, this.#shown(this.#path));
    const fault = findDatasetFault(domain, checked) ?? findCredentialIn(checked);
    return fault ? this.#fail(fault) : checked;
  }

  async #tables({ records }: Domain, listing: Listing): Promise<DatasetContent["tables"]> {
    const tables: DatasetContent["tables"] = {};
    for (const table of Object.keys(records)) {
      const file = this.#find(listing, `${table}.json`) ?? this.#fail(`it has no data/${table}.json`);
      const byId = await readPythonJson(file, this.#shown(file));
      if (!(byId instanceof Map))
        throw new FileError(`Cannot read ${this.#shown(file)}: it must be one object, of records by their ids.`);
      tables[table] = [...byId].map(([id, record]) => [id.toWellFormed(), dumps(record)]);
    }
    return tables;
  }

  async #splits(): Promise<Record<string, Task[]>> {
    const splits = new Map<string, Task[]>();
    for (const name of this.#listing.keys()) {
      const [, split, extension] = TASK_FILE.exec(name) ?? [];
      const file = split && this.#find(this.#listing, name);
      if (!split || !file) continue;
      if (splits.has(split)) this.#fail(`it has both tasks_${split}.py and tasks_${split}.json. Keep one`);
      const shown = this.#shown(file);
      const tasks = extension === "py" ? await readPython(file, shown) : await readPythonJson(file, shown);
      if (!Array.isArray(tasks) || tasks.length === 0)
        throw new FileError(`Cannot read ${shown}: it is not a list of tasks.`);
      const unread = tasks
        .flatMap((task) => (task instanceof Map ? [...task.keys()] : []))
        .filter((key) => !TASK_FIELDS.includes(key));
      if (unread.length > 0) notice(`In ${shown}, these fields are not read: ${JSON.stringify([...new Set(unread)])}.`);
      splits.set(
        split,
        tasks.map((task, index) =>
          taskFrom(String(index), parsed(UpstreamTask, withExactArguments(task), `${shown}, task ${index}`)),
        ),
      );
    }
    return Object.fromEntries(splits);
  }

  #find(listing: Listing, name: string): string | undefined {
    const entry = listing.get(name);
    if (entry && !entry.isFile() && !entry.isDirectory())
      this.#fail(`${entry.name} is a symbolic link or the like, which is never followed`);
    return entry && join(entry.parentPath, entry.name);
  }

  #shown(path: string): string {
    return relative(this.#root, path) || path;
  }

  #fail(why: string): never {
    throw new FileError(`Cannot use ${this.#shown(this.#path)}: ${why}.`);
  }
}

async function readPython(file: string, shown: string): Promise<Value> {
  try {
    return readPythonTasks((await readTextFile(file)).replace(/\r\n?/g, "\n"));
  } catch (error) {
    if (error instanceof RangeError) throw new FileError(`Cannot read ${shown}: it is nested too deeply.`);
    throw error instanceof PythonError ? new FileError(`Cannot read ${shown}: ${error.message}.`) : error;
  }
}

/** The lab would refuse it too, but could not say where. */
function findCredentialIn({ policy, tables, splits }: DatasetContent): string | null {
  const places = [
    ["the policy", policy],
    ...Object.entries(tables).flatMap(([table, records]) =>
      records.map(([id, text]) => [`${table}, record ${id}`, text]),
    ),
    ...Object.entries(splits).flatMap(([split, tasks]) =>
      tasks.map((task) => [`split ${split}, task ${task.id}`, JSON.stringify(task)]),
    ),
  ];
  const [place, text = ""] = places.find(([, candidate = ""]) => findCredential(candidate)) ?? [];
  return place ? `${place} holds what looks like ${findCredential(text)}` : null;
}
