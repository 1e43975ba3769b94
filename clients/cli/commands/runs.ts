import { type Command, Option } from "commander";
import { ReportedOwner } from "../../../core/protocol/cause.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { Verdict } from "../../../core/protocol/run.ts";
import {
  type FilterName,
  type ListedRun,
  listedRuns,
  notIndexedText,
  type RunFilters,
  type RunQuery,
} from "../../../core/protocol/run-list.ts";
import { counted } from "../../../core/protocol/wording.ts";
import type { Client } from "../../../sdk/client.ts";
import { connect } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { notice, print, printable, wantsJson, wrap } from "../output.ts";
import { label, wholeNumber } from "../parse-flags.ts";
import { asText } from "../report/document.ts";
import { runHeading } from "../run-heading.ts";

interface Flags extends Pick<RunQuery, "owner" | "cause" | "finding" | "tool" | "dataset" | "verdict" | "limit"> {
  set?: string;
  task?: string;
  grep?: string;
  values?: true;
}

const RUNS_SHOWN = 50;
const FLAGS: Record<FilterName, string> = {
  owner: "--owner",
  cause: "--cause",
  finding: "--finding",
  tool: "--tool",
  dataset: "--dataset",
  task_id: "--task",
};

export function addRuns(program: Command): void {
  program
    .command("runs")
    .summary("find runs, each with its diagnosis in one line")
    .description("List the runs that match every filter, newest first.")
    .option("--set <id>", "of this trial set", label)
    .option("--task <id>", "of this task")
    .addOption(new Option("--verdict <verdict>", "with this verdict").choices(Verdict.options))
    .addOption(new Option("--owner <owner>", "that failed by this one's fault").choices(ReportedOwner.options))
    .option("--cause <code>", "with this cause", label)
    .option(
      "--finding <code>",
      "with this finding, such as a breach of the policy; in --set, those that its report counts",
      label,
    )
    .option("--tool <name>", "in which the agent called this tool", label)
    .option("--dataset <id>", "on this data set", label)
    .option("--grep <text>", "with these words in the conversation, in any case; needs --set", label)
    .option(
      "--limit <n>",
      `how many (default: ${RUNS_SHOWN}, or all with --set or --json)`,
      wholeNumber(1, Number.MAX_SAFE_INTEGER),
    )
    .addOption(
      new Option("--values", "list the values that the filters can take, in --set or in all").conflicts(
        "task verdict owner cause finding tool dataset grep limit".split(" "),
      ),
    )
    .action(findRuns);
}

async function findRuns({ set, task, grep, values, limit, ...filters }: Flags, command: Command): Promise<void> {
  if (grep !== undefined && set === undefined)
    throw new UsageError("--grep searches one trial set. Name it with --set. For the ids, see tavernbench sets.");
  const { client } = await connect();
  if (values) {
    const choices = await client.listRunFilters({ trial_set_id: set });
    return print(command, choices, () => valuesText(choices));
  }

  const most = limit ?? (set || wantsJson(command) ? Number.POSITIVE_INFINITY : RUNS_SHOWN);
  const found = await collect(client, { ...filters, trial_set_id: set, task_id: task, text: grep }, most + 1);
  // A mistyped id must not read as a set in which nothing matches.
  if (set && found.length === 0) await client.getTrialSet(set);
  const runs = found.slice(0, most);
  const ending =
    found.length > most
      ? `These are the newest ${most}. For more, give --limit.`
      : `${counted(runs.length, "run")}. To read one: tavernbench show RUN`;
  await print(command, { runs }, () =>
    runs.length > 0
      ? [...runs.map(runText), "", ending].join("\n")
      : `No run matches. For the values that exist: tavernbench runs --values${set ? ` --set ${printable(set)}` : ""}`,
  );
}

async function collect(client: Client, query: RunQuery, enough: number): Promise<ListedRun[]> {
  const runs: ListedRun[] = [];
  let warning: string | null = null;
  for await (const page of client.runPages({ ...query, limit: Math.min(enough, LIMITS.pageSize) })) {
    runs.push(...listedRuns(page));
    warning = notIndexedText(page);
    if (runs.length >= enough) break;
  }
  if (warning) notice(warning);
  return runs;
}

function runText({ cause, summary, ...run }: ListedRun): string {
  const blame = [cause?.owner, cause?.action_sequence && `action ${cause.action_sequence}`].filter(Boolean).join(", ");
  const heading = `${runHeading(run)}${cause ? `  ${printable(cause.code)}` : ""}${blame && ` (${blame})`}`;
  return summary ? `${heading}\n    ${wrap(summary, 4)}` : heading;
}

function valuesText(choices: RunFilters): string {
  const blocks = Object.entries(FLAGS).flatMap(([name, flag]) => {
    const found = choices[name as FilterName];
    const table = found.map(({ value, title, count }) => [value, String(count ?? ""), title === value ? "" : title]);
    const body = name === "task_id" ? { paragraph: found.map(({ value }) => value).join(", ") } : { table };
    return found.length > 0 ? [{ heading: flag }, body] : [];
  });
  return blocks.length > 0 ? asText(blocks) : "There are no runs yet.";
}
