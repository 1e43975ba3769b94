import { copyFile, readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { shellWord } from "../../../core/protocol/wording.ts";
import { FileError, withFile } from "../../formats/file-error.ts";
import { makeFolder } from "../../formats/files.ts";
import { print, printable } from "../output.ts";

const TOOL_FILES = { python: "tools.py", typescript: "tools.ts" };

export function addInit(program: Command): void {
  program
    .command("init")
    .summary("start a domain of your own from an example")
    .description("Write a small bank's policy, records, tasks, tools and rules into a folder, to make your own.")
    .argument("<folder>", "it is made if it is not there")
    .addOption(new Option("--language <language>", "of the tools").choices(Object.keys(TOOL_FILES)).default("python"))
    .action(init);
}

async function init(
  folder: string,
  { language }: { language: keyof typeof TOOL_FILES },
  command: Command,
): Promise<void> {
  const names = ["policy.md", "db.json", "tasks.json", TOOL_FILES[language], "rules.yaml"];
  await makeFolder(folder);
  const present = await withFile(`read the folder ${folder}`, () => readdir(folder));
  const taken = present.find((name) => [...names, ...Object.values(TOOL_FILES)].includes(name.toLowerCase()));
  if (taken) throw new FileError(`${folder} has a ${taken} already, so nothing was written. Name another folder.`);

  const files = names.map((name) => join(folder, name));
  // This code runs from the bundle in dist/, where the example is beside it.
  for (const name of names)
    await withFile(`write ${join(folder, name)}`, () =>
      copyFile(join(import.meta.dirname, "example", name), join(folder, name)),
    );
  const domain = `--domain ${shellWord(folder)}`;
  await print(command, { files }, () =>
    [
      ...files.map((file) => `Wrote ${file}`),
      "",
      "Go on with:",
      `  tavernbench datasets check ${domain}`,
      `  tavernbench run ${domain} --agent flaky --trials 4`,
    ]
      .map(printable)
      .join("\n"),
  );
}
