import { type Command, Option } from "commander";
import { LOG_SCENARIO } from "../../../scenarios/logs/wire.ts";
import type { Dataset } from "../../../sdk/wire.ts";
import type { TelecomPolicy } from "../../formats/datasets/options.ts";
import { saveCopy } from "../../runner/dataset-copies.ts";
import { connect } from "../connect.ts";
import { addDomainFlags, rulesOption } from "../domain-flags.ts";
import { notice, print } from "../output.ts";
import { asText, type Block } from "../report/document.ts";
import { withCheckout } from "../with-checkout.ts";
import { checkDatasets } from "./datasets-check.ts";

export function addDatasets(program: Command): void {
  const datasets = program.command("datasets").summary("add, list and check τ-bench's data, or your own");
  datasets
    .command("add")
    .description(
      "Read every domain in a τ-bench or τ²-bench checkout, check it and upload it. Task files are parsed, and never run.",
    )
    .argument("<source>", "a folder, or an https, ssh or file URL of a git repository")
    .addOption(
      new Option("--telecom-policy <kind>", "which of telecom's two guides the agent gets")
        .choices(["manual", "workflow"])
        .default("manual"),
    )
    .action(add);
  datasets
    .command("list")
    .description("List your data sets, newest first.")
    .action(async (_options: object, command: Command) => {
      const listed = await (await connect()).client.listDatasets();
      await print(command, { datasets: listed }, () =>
        listed.length > 0
          ? asText([tableOf(listed)])
          : "There are none but the built-in samples. Add one with: tavernbench datasets add DIR",
      );
    });
  const check = datasets
    .command("check")
    .description(
      "List the tasks that doing nothing passes, and those whose reference actions fail. With --domain, also try its tools and its rules, and exit 1 on an error.",
    )
    .argument("[dataset]", "an id, an edition's name or built-in (default: all that you have added)");
  addDomainFlags(check).addOption(rulesOption("in place of its own rules.yaml")).action(checkDatasets);
}

async function add(
  source: string,
  { telecomPolicy }: { telecomPolicy: TelecomPolicy },
  command: Command,
): Promise<void> {
  // The import is lazy because the Python grammar is slow to load.
  const { readCheckout } = await import("../../formats/datasets/checkout.ts");
  const contents = await withCheckout(source, (folder) => readCheckout(folder, { telecomPolicy, warn: notice }));
  const { client } = await connect();
  const known = await client.listDatasets();
  const added: Dataset[] = [];
  for (const content of contents) {
    const id = await saveCopy(content);
    const earlier = known.find((dataset) => dataset.id === id);
    notice(earlier ? `The lab has this ${content.scenario_id} data already.` : `Uploading ${content.scenario_id}.`);
    added.push(earlier ?? (await client.addDataset(content)));
  }

  const next = added.map(({ id, scenario_id, edition, splits }) => {
    const split = splits.includes(edition === "tau-bench" ? "test" : "base") ? "" : ` --split ${splits[0]}`;
    const scripted = contents.every(({ splits: all }) =>
      Object.values(all)
        .flat()
        .every(({ script }) => script),
    );
    const user = scripted ? "" : " --user-model openai/gpt-4o";
    return `  tavernbench run --scenario ${scenario_id} --dataset ${id}${split} --trials 1 --agent tool-calling --model openai/gpt-4o${user}`;
  });
  await print(command, { datasets: added }, () =>
    [
      asText([tableOf(added)]),
      "\nGo on with:",
      "  tavernbench datasets check",
      "  tavernbench import RESULTS.json",
      ...next,
    ].join("\n"),
  );
}

function tableOf(datasets: Dataset[]): Block {
  const rows = datasets.map(({ id, scenario_id, name, edition, task_counts, derived_from }) => [
    id,
    name ?? scenario_id,
    scenario_id === LOG_SCENARIO
      ? "a log"
      : name
        ? "your own domain"
        : derived_from
          ? `${edition}, from an import`
          : edition,
    Object.entries(task_counts)
      .map(([split, count]) => `${split} (${count})`)
      .join(", "),
  ]);
  return { table: [["Data set", "Scenario", "Edition", "Splits"], ...rows] };
}
