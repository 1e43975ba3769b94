import type { Command } from "commander";
import { isBuiltIn } from "../../../core/protocol/dataset.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { LOG_SCENARIO } from "../../../scenarios/logs/wire.ts";
import { DOMAINS } from "../../../scenarios/tau/builds.ts";
import { FileError } from "../../formats/file-error.ts";
import { checkDomain } from "../check-domain.ts";
import { named } from "../choose-dataset.ts";
import { connect } from "../connect.ts";
import { type DomainFlags, openDomainOf } from "../domain-flags.ts";
import { UsageError } from "../errors.ts";
import { print } from "../output.ts";
import { asText } from "../report/document.ts";
import { findWeakTasks, weakTasksText } from "../weak-tasks.ts";

export async function checkDatasets(
  name: string | undefined,
  flags: DomainFlags & { rules?: string },
  command: Command,
): Promise<void> {
  if (flags.domain === undefined ? flags.rules !== undefined : name !== undefined)
    throw new UsageError("Name a data set, or else --domain with any --rules.");
  await using own = await openDomainOf(flags);
  if (own) return await checkDomain(own, flags.rules, command);

  const listed = isBuiltIn(name) ? [] : await (await connect()).client.listDatasets();
  const chosen = name
    ? named(listed, name)
    : listed.filter(
        ({ derived_from, name: own, scenario_id }) => derived_from === null && !own && scenario_id !== LOG_SCENARIO,
      );
  if (name && !isBuiltIn(name) && chosen.length === 0)
    throw new FileError(
      "The lab has no such data set. See tavernbench datasets list. A domain's folder goes after --domain.",
    );

  if (chosen.some((dataset) => dataset.id === name && dataset.name))
    throw new UsageError("That is a team's own domain, whose check needs its tools. Name them with --domain.");

  const datasets = [];
  for (const domain of DOMAINS) {
    const ids =
      chosen.length > 0
        ? chosen.filter(({ scenario_id }) => scenario_id === domain.id).map(({ id }) => id)
        : [undefined];
    for (const id of ids) datasets.push(await findWeakTasks(domain, id));
  }
  const items = datasets.flatMap(({ id, scenario_id, splits }) =>
    splits.map((weak) => ({
      title: `${scenario_id} ${id}, ${weak.split}: ${counted(weak.tasks, "task")}`,
      text: weakTasksText(weak),
    })),
  );
  await print(command, { datasets }, () => asText([{ items }]));
}
