import type { Command } from "commander";
import pMap from "p-map";
import { withTasks } from "../../../core/protocol/figures.ts";
import type { ReportedSet } from "../../../core/protocol/report.ts";
import { setNames } from "../../../core/protocol/set-names.ts";
import { allSets } from "../all-sets.ts";
import { connect } from "../connect.ts";
import { print, printable } from "../output.ts";
import { label, wholeNumber } from "../parse-flags.ts";
import { agentText } from "../report/conditions.ts";
import { asText } from "../report/document.ts";

/** Each row of the table costs a request for its set's report. */
const ROWS_SHOWN = 20;
const REPORTS_AT_ONCE = 4;

export function addSets(program: Command): void {
  const sets = program
    .command("sets")
    .summary("list your trial sets, or rename one")
    .description("List your trial sets, newest first. Sets that share a label are named by what differs.")
    .option(
      "--limit <n>",
      `how many (default: ${ROWS_SHOWN}, or all with --json)`,
      wholeNumber(1, Number.MAX_SAFE_INTEGER),
    )
    .action(list);
  sets
    .command("rename")
    .description("Give a trial set another label. Its runs and figures stay as they are.")
    .argument("<set>", "the set's id")
    .argument("<label>", "its new label", label)
    .action(async (id: string, newLabel: string, _flags: object, command: Command) => {
      const trial_set = await (await connect()).client.renameTrialSet(id, newLabel);
      await print(command, { trial_set }, () => `${trial_set.id} is now "${printable(trial_set.label)}".`);
    });
}

async function list({ limit }: { limit?: number }, command: Command): Promise<void> {
  const { client } = await connect();
  const all = await Array.fromAsync(allSets(client));
  const names = setNames(all);
  const trial_sets = all.slice(0, limit).map((set) => ({ ...set, name: names.get(set.id) }));
  await print(command, { trial_sets }, async () => {
    if (all.length === 0) return "There are no trial sets yet. This makes one: tavernbench run --agent flaky";
    const shown = all.slice(0, limit ?? ROWS_SHOWN);
    const reported = await pMap(shown, ({ id }) => client.getTrialSet(id), { concurrency: REPORTS_AT_ONCE });
    const rows = reported.map((one) => [one.trial_set.id, String(names.get(one.trial_set.id)), ...figuresOf(one)]);
    return asText([
      { table: [["Set", "Name", "Agent", "Scenario", "Scored", "pass^1", "Made (UTC)"], ...rows] },
      ...(shown.length < all.length
        ? [{ paragraph: `These are the newest ${shown.length} of ${all.length}. For more, give --limit.` }]
        : []),
    ]);
  });
}

function figuresOf({ trial_set, report }: ReportedSet): string[] {
  return [
    agentText(report.conditions, { brief: true }),
    report.conditions.domain?.name ?? trial_set.scenario_id,
    report.ungraded === undefined ? `${report.scored} of ${report.planned}` : "not graded",
    withTasks(report.pass_hat_k[0]),
    trial_set.created_at.slice(0, 16).replace("T", " "),
  ];
}
