import { parse, TomlError } from "smol-toml";
import { z } from "zod";
import { clipped } from "../../../core/protocol/wording.ts";
import { domainsIn } from "../../../scenarios/tau/builds.ts";
import type { Domain } from "../../../scenarios/tau/domain.ts";
import { dumps } from "../../../scenarios/tau/python/json.ts";
import { asDict, at, fromPlain, ToolError, toPlain, type Value } from "../../../scenarios/tau/python/values.ts";
import { inField } from "../../../scenarios/tau/shapes.ts";
import { telecomTables } from "../../../scenarios/tau/telecom/tables.ts";
import type { DatasetContent, Task } from "../../../scenarios/tau/wire.ts";
import { FileError } from "../file-error.ts";
import type { Folder } from "./folder.ts";
import type { CheckoutOptions, TelecomPolicy } from "./options.ts";
import { splitFilesIn, taskListIn } from "./task-files.ts";
import { parsed, readPythonJson } from "./tasks.ts";
import { readTau2Tasks } from "./tau2-tasks.ts";

const SplitIds = z.record(z.string(), z.array(z.union([z.string(), z.int().transform(String)])));

/** Reads one domain's folder in a τ²-bench checkout. Returns undefined for a domain that the lab does not have. */
export async function readSecondEdition(
  folder: Folder,
  { telecomPolicy, warn }: CheckoutOptions,
): Promise<DatasetContent | undefined> {
  const domains = domainsIn("tau2-bench");
  const named = domains.find(({ id }) => id === folder.name);
  // Inside upstream's domains/ folder, an unknown name means another domain, even if its tables match one of ours.
  const db = named || folder.parent?.name !== "domains" ? await readDatabase(folder, "db") : undefined;
  const domain =
    named ??
    domains.find(
      ({ records }) => db instanceof Map && Object.keys(records).every((table) => table === "phone" || db.has(table)),
    );
  if (!domain) {
    const source = folder.has("tools.py") || folder.has("tools.ts") ? "FOLDER" : "tau2:NAME";
    warn(folder.passedOver(`it is not retail, airline or telecom. Play another domain with run --domain ${source}`));
    return undefined;
  }

  // A folder with no database supplies only tasks, which are played on the built-in sample's database.
  const builtIn = db === undefined && !folder.has("split_tasks.json") ? domain.sample?.() : undefined;
  const tables =
    builtIn?.tables ??
    (await readTables(
      domain,
      folder,
      db ?? folder.fail("it has τ²-bench's tasks, and no db.json or db.toml to play them on"),
    ));
  const policy =
    ((await folder.text("policy.md")) ?? (await readTelecomPolicy(folder, telecomPolicy)) ?? builtIn?.policy) ||
    folder.fail(`it has no policy, in ${domain.userTools ? "main_policy.md or " : ""}policy.md`);
  const simulator = await folder.parent?.parent?.inner("user_simulator");
  const user_guidelines = await simulator?.text(`simulation_guidelines${domain.userTools ? "_tools" : ""}.md`);
  return folder.checked(domain, {
    scenario_id: domain.id,
    edition: "tau2-bench",
    policy,
    tables,
    splits: await readSplits(domain, folder, warn),
    ...(user_guidelines && { user_guidelines }),
  });
}

async function readDatabase(folder: Folder, name: string): Promise<Value | undefined> {
  const [json, toml] = [folder.find(`${name}.json`), folder.find(`${name}.toml`)];
  if (!toml) return json === undefined ? undefined : readPythonJson(json, folder.shown(json));
  try {
    // The round trip through JSON turns TOML's dates into strings.
    const plain = JSON.stringify(parse((await folder.text(`${name}.toml`)) ?? "")).replace(
      /(?<=T\d\d:\d\d:\d\d)\.000"/g,
      '"',
    );
    return fromPlain(JSON.parse(plain));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new FileError(
      `Cannot read ${folder.shown(toml)}: ${error.message.split("\n")[0]} (line ${error.line}, column ${error.column}).`,
    );
  }
}

async function readTables(
  { userTools, shapes = {} }: Domain,
  folder: Folder,
  db: Value,
): Promise<DatasetContent["tables"]> {
  try {
    if (userTools) return telecomTables(db, (await readDatabase(folder, "user_db")) ?? new Map());
    const tables = Object.entries(shapes).map(([table, shape]) => [
      table,
      [...inField(table, () => asDict(at(db, table)))].map(([id, record]) => [
        id.toWellFormed(),
        inField(`${table} record ${clipped(id, 60)}`, () => dumps(shape(record))),
      ]),
    ]);
    return Object.fromEntries(tables);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return folder.fail(`in its database, ${error.message}`);
  }
}

async function readTelecomPolicy(folder: Folder, variant: TelecomPolicy): Promise<string | undefined> {
  const main = await folder.text("main_policy.md");
  if (!main) return undefined;
  const support =
    (await folder.text(`tech_support_${variant}.md`)) ?? folder.fail(`it has no tech_support_${variant}.md`);
  return `<main_policy>\n${main}\n</main_policy>\n<tech_support_policy>\n${support}\n</tech_support_policy>`;
}

async function readTaskFile(folder: Folder, name: string): Promise<Task[] | undefined> {
  const file = folder.find(name);
  if (file === undefined) return undefined;
  const shown = folder.shown(file);
  return readTau2Tasks(taskListIn(await readPythonJson(file, shown), shown, "tau2-bench"), shown);
}

async function readSplits(
  domain: Domain,
  folder: Folder,
  warn: CheckoutOptions["warn"],
): Promise<Record<string, Task[]>> {
  const all = await readTaskFile(folder, "tasks.json");
  const listing = folder.find("split_tasks.json");
  const files = splitFilesIn(folder).filter(({ isPython }) => !isPython);
  if (!all) {
    if (listing) folder.fail("it has split_tasks.json and no tasks.json. Name the file with all its tasks tasks.json");
    const splits = new Map<string, Task[]>();
    for (const { name, split } of files) splits.set(split, (await readTaskFile(folder, name)) ?? []);
    return Object.fromEntries(splits);
  }

  const splits = listing ? await readListedSplits(domain, folder, listing, all) : { base: all };
  // Upstream's tasks_voice.json holds settings for its voice mode, and no tasks.
  const expected = ["voice", ...(listing ? Object.keys(splits) : [])];
  for (const { name, split } of files.filter(({ split }) => !expected.includes(split))) {
    warn(
      `In ${folder.shown()}, ${name} is not read. To add it, list its tasks' ids as "${split}" in split_tasks.json.`,
    );
  }
  return splits;
}

async function readListedSplits(
  { hidesTaskIds }: Domain,
  folder: Folder,
  file: string,
  all: Task[],
): Promise<Record<string, Task[]>> {
  const splits = new Map<string, Task[]>();
  for (const [split, ids] of Object.entries(
    parsed(SplitIds, toPlain(await readPythonJson(file, folder.shown(file))), folder.shown(file)),
  )) {
    const wanted = new Set(ids);
    let tasks = all.filter(({ id }) => wanted.has(id));
    if (tasks.length < wanted.size)
      tasks =
        (await readTaskFile(folder, `tasks_${split.toLowerCase()}.json`))?.filter(({ id }) => wanted.has(id)) ?? tasks;
    const byId = new Map(tasks.map((task) => [task.id, task]));
    const missingId = ids.find((id) => !byId.has(id));
    if (missingId !== undefined)
      folder.fail(
        `split_tasks.json lists ${clipped(missingId, 120)} in ${clipped(split, 60)}, and tasks.json has no such task`,
      );
    // A domain that hides task ids numbers its tasks by position, so they must follow the order of the split's list.
    if (tasks.length > 0) splits.set(split, hidesTaskIds ? [...wanted].flatMap((id) => byId.get(id) ?? []) : tasks);
  }
  return Object.fromEntries(splits);
}
