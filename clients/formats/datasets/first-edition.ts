import { domainsIn } from "../../../scenarios/tau/builds.ts";
import type { Domain } from "../../../scenarios/tau/domain.ts";
import { dumps } from "../../../scenarios/tau/python/json.ts";
import type { Value } from "../../../scenarios/tau/python/values.ts";
import type { DatasetContent, Task } from "../../../scenarios/tau/wire.ts";
import { FileError } from "../file-error.ts";
import type { Folder } from "./folder.ts";
import type { CheckoutOptions } from "./options.ts";
import { PythonError, readPythonTasks } from "./python-tasks.ts";
import { splitFilesIn, taskListIn } from "./task-files.ts";
import { parsed, readPythonJson, taskFrom, UpstreamTask, withExactArguments } from "./tasks.ts";

const TASK_FIELDS = [...Object.keys(UpstreamTask.shape), "annotator"];

/** Reads one domain's folder in a τ-bench checkout. Returns undefined for a domain that the lab does not have. */
export async function readFirstEdition(folder: Folder, { warn }: CheckoutOptions): Promise<DatasetContent | undefined> {
  const domains = domainsIn("tau-bench");
  const data = await folder.inner("data");
  const tablesFolder = data ?? folder;
  const hasTable = (table: string) => table !== "users" && tablesFolder.has(`${table}.json`);
  const domainByTables = domains.find(({ records }) => Object.keys(records).some(hasTable));
  const domain = domainByTables ?? domains.find(({ id }) => id === folder.name);
  if (!domain) {
    const known = domains.map(({ id }) => id).join(" or ");
    warn(
      folder.passedOver(
        `it has no tables of ${known}, and is not named after one. For a domain of your own, see tavernbench init`,
      ),
    );
    return undefined;
  }
  if (!domainByTables && folder.has("db.json"))
    warn(`In ${folder.shown()}, db.json is not read. τ-bench's tasks take their tables from data/TABLE.json.`);

  // A folder with no database supplies only tasks, which are played on the built-in sample's database.
  const builtIn = domainByTables || data ? undefined : domain.sample?.();
  const policy =
    ((await folder.text("wiki.md")) ?? (await folder.text("policy.md")) ?? builtIn?.policy) ||
    folder.fail("it has no policy, in wiki.md or policy.md");
  const tables = builtIn?.tables ?? (await readTables(domain, folder, tablesFolder));
  return folder.checked(domain, {
    scenario_id: domain.id,
    edition: "tau-bench",
    policy,
    tables,
    splits: await readSplits(folder, warn),
  });
}

async function readTables({ records }: Domain, folder: Folder, data: Folder): Promise<DatasetContent["tables"]> {
  const tables: DatasetContent["tables"] = {};
  for (const table of Object.keys(records)) {
    const file = data.find(`${table}.json`) ?? folder.fail(`it has no data/${table}.json`);
    const byId = await readPythonJson(file, folder.shown(file));
    if (!(byId instanceof Map))
      throw new FileError(`Cannot read ${folder.shown(file)}: it must be one object, of records by their ids.`);
    tables[table] = [...byId].map(([id, record]) => [id.toWellFormed(), dumps(record)]);
  }
  return tables;
}

async function readSplits(folder: Folder, warn: CheckoutOptions["warn"]): Promise<Record<string, Task[]>> {
  const splits = new Map<string, Task[]>();
  for (const { name, split, isPython } of splitFilesIn(folder)) {
    const file = folder.find(name);
    if (!file) continue;
    if (splits.has(split)) folder.fail(`it has both tasks_${split}.py and tasks_${split}.json. Keep one`);
    const shown = folder.shown(file);
    const content = isPython ? readPython((await folder.text(name)) ?? "", shown) : await readPythonJson(file, shown);
    const tasks = taskListIn(content, shown, "tau-bench");
    const unread = tasks
      .flatMap((task) => (task instanceof Map ? [...task.keys()] : []))
      .filter((key) => !TASK_FIELDS.includes(key));
    if (unread.length > 0) warn(`In ${shown}, these fields are not read: ${JSON.stringify([...new Set(unread)])}.`);
    splits.set(
      split,
      tasks.map((task, index) =>
        taskFrom(String(index), parsed(UpstreamTask, withExactArguments(task), `${shown}, task ${index}`)),
      ),
    );
  }
  return Object.fromEntries(splits);
}

function readPython(source: string, shown: string): Value {
  try {
    return readPythonTasks(source);
  } catch (error) {
    if (error instanceof RangeError) throw new FileError(`Cannot read ${shown}: it is nested too deeply.`);
    throw error instanceof PythonError ? new FileError(`Cannot read ${shown}: ${error.message}.`) : error;
  }
}
