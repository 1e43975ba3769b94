import { basename, resolve } from "node:path";
import { z } from "zod";
import { TaskId } from "../../core/protocol/fields.ts";
import { TableName } from "../../core/protocol/tool-calls.ts";
import { clipped } from "../../core/protocol/wording.ts";
import { compact } from "../../scenarios/tau/python/json.ts";
import type { Value } from "../../scenarios/tau/python/values.ts";
import { type DatasetContent, Script, type Task } from "../../scenarios/tau/wire.ts";
import { Folder } from "./datasets/folder.ts";
import { taskListIn } from "./datasets/task-files.ts";
import { ExactArguments, parsed, readPythonJson, withExactArguments } from "./datasets/tasks.ts";
import { FileError } from "./file-error.ts";

/** A team's own domain before its tools have played the references. */
export interface Draft extends Pick<DatasetContent, "policy" | "tables" | "splits"> {
  name: string;
  /** Where each part came from, for messages. */
  files: { tools: string; tasks: string; rules?: string };
}

const Answer = z.union([z.string().min(1), z.number().transform(String)], "expected text");

/** It is strict, since a mistyped `outputs` or `actions` would make a task easier in silence. */
const OwnTask = z.strictObject({
  id: z.union([TaskId, z.int().transform(String)]).optional(),
  description: z.string().optional(),
  annotator: z.string().optional(),
  user_id: z.string().default(""),
  instruction: z.string().min(1),
  actions: z.array(
    z.strictObject({
      name: z.string(),
      kwargs: ExactArguments.default("{}"),
      // The usual advice for an unknown field, to remove it, would lose the arguments.
      arguments: z.never('expected named "kwargs"').optional(),
    }),
  ),
  outputs: z.array(Answer).default([]),
  nl_assertions: z.array(z.string().min(1)).default([]),
  script: Script.optional(),
});

/** Reads all of a domain's folder but its code and its rules. */
export async function readDomainFolder(path: string): Promise<Draft> {
  const folder = await Folder.open(path);
  const refuse = (why: string): never => {
    throw new FileError(`Cannot use ${path} as a domain: ${why}.`);
  };
  const required = (name: string) =>
    folder.find(name) ?? refuse(`it has no ${name}. To see a whole example, run tavernbench init in a new folder`);
  if (folder.has("tools.py") && folder.has("tools.ts")) refuse("it has both tools.py and tools.ts. Keep one");
  const tools = folder.find("tools.ts") ?? folder.find("tools.py") ?? required("tools.py or tools.ts");
  const [policyFile, db, tasks] = [required("policy.md"), required("db.json"), required("tasks.json")];
  const policy = (await folder.text("policy.md"))?.trim() || refuse(`${basename(policyFile)} is empty`);
  return {
    name: clipped(basename(resolve(path)), 100),
    files: { tools, tasks, rules: folder.find("rules.yaml") ?? folder.find("rules.yml") },
    policy,
    tables: tablesIn(await readPythonJson(db), db),
    splits: { base: tasksIn(await readPythonJson(tasks), tasks) },
  };
}

function tablesIn(db: Value, file: string): DatasetContent["tables"] {
  const refuse = (why: string): never => {
    throw new FileError(`Cannot read ${file}: ${why}. Write it as {"table": {"id": {"field": ...}}}.`);
  };
  const named = (name: string) => JSON.stringify(clipped(name, 60));
  if (!(db instanceof Map)) return refuse("it is not an object of tables");
  const tables = [...db].map(([table, records]) => {
    if (!TableName.safeParse(table).success)
      refuse(`${named(table)} cannot name a table, as it is empty, too long or has a /`);
    if (!(records instanceof Map)) return refuse(`the table ${named(table)} is not an object of records by their ids`);
    const texts = [...records].map(([id, record]) =>
      record instanceof Map
        ? [id.toWellFormed(), compact(record)]
        : refuse(`in the table ${named(table)}, the record ${named(id)} is not an object`),
    );
    return [table.toWellFormed(), texts];
  });
  return Object.fromEntries(tables);
}

function tasksIn(content: Value, file: string): Task[] {
  const [first] = Array.isArray(content) ? content : [];
  if (first instanceof Map && first.has("user_scenario"))
    throw new FileError(`Cannot read ${file}: it holds τ²-bench's tasks. Play such a domain with --domain tau2:NAME.`);
  const ids = new Set<string>();
  return taskListIn(content, file, "tau-bench").map((given, index) => {
    const {
      id = String(index),
      user_id,
      instruction,
      actions,
      outputs,
      nl_assertions,
      script,
    } = parsed(OwnTask, withExactArguments(given), `${file}, task ${index}`);
    if (ids.size === ids.add(id).size)
      throw new FileError(`Cannot read ${file}: two tasks have the id ${clipped(id, 60)}.`);
    const isJudged = nl_assertions.length > 0;
    const requests = script?.requests.map((request) =>
      request.answer ? { ...request, answer: withoutCommas(request.answer) } : request,
    );
    return {
      id,
      user_id,
      instruction,
      actions: actions.map(({ name, kwargs }) => ({ name, arguments: kwargs })),
      outputs: outputs.map(withoutCommas),
      reward_basis: isJudged ? ["DB", "COMMUNICATE", "NL_ASSERTION"] : ["DB", "COMMUNICATE"],
      ...(isJudged && { nl_assertions }),
      ...(script && requests && { script: { ...script, requests } }),
    };
  });
}

/** The grader searches the agent's words with their commas removed, so an answer that kept its own could never be found. */
function withoutCommas(answer: string): string {
  return answer.replaceAll(",", "");
}
