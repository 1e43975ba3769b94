import type { Command } from "commander";
import pMap from "p-map";
import { counted } from "../../../core/protocol/wording.ts";
import type { Client } from "../../../sdk/client.ts";
import { DEFAULT_CONCURRENCY } from "../agent/flags.ts";
import { connect } from "../connect.ts";
import { rulesOf, rulesOption } from "../domain-flags.ts";
import { AgentError } from "../errors.ts";
import { noticeUncalledTools } from "../import/uncalled-tools.ts";
import { print } from "../output.ts";
import { isTrialSetId } from "../parse-flags.ts";
import { asText, type Block } from "../report/document.ts";

const FINDINGS_SHOWN = 5;

export function addCheck(program: Command): void {
  program
    .command("check")
    .summary("check stored runs against new rules")
    .description(
      "Apply a file of rules to a set's ended runs. Nothing is stored. Exits 1 if a rule is broken, or has a mistake.",
    )
    .argument("<set>", "the id of a trial set, or of one run")
    .addOption(rulesOption("the rules, in YAML").makeOptionMandatory())
    .action(check);
}

async function check(id: string, flags: { rules: string }, command: Command): Promise<void> {
  const rules = (await rulesOf(flags.rules)) ?? [];
  const { client } = await connect();
  const runIds = isTrialSetId(id) ? await endedRunsOf(client, id) : [id];
  if (runIds.length === 0) throw new AgentError(`${id} has no run that has ended, so there is nothing to check.`);
  const results = await pMap(runIds, async (run_id) => ({ run_id, ...(await client.checkRules(run_id, rules)) }), {
    concurrency: DEFAULT_CONCURRENCY,
  });
  noticeUncalledTools(rules, (await client.getRun(String(runIds[0]))).briefing.tools);
  const findings = results.flatMap(({ run_id, findings: own }) =>
    own.map(({ code, action_sequence, message, evidence }) => ({ run_id, code, action_sequence, message, evidence })),
  );
  const unchecked = results.flatMap(({ run_id, checks }) =>
    checks.flatMap(({ name, status, message }) =>
      status === "not_checked" ? { run_id, code: name, status, message } : [],
    ),
  );

  const blocksOf = ({ code }: { code: string }): Block[] => {
    const [found, skipped] = [
      findings.filter((one) => one.code === code),
      unchecked.filter((one) => one.code === code),
    ];
    const broken = new Set(found.map(({ run_id }) => run_id)).size;
    const counts = [
      (broken > 0 || skipped.length === 0) && `broken in ${broken} of ${counted(runIds.length, "run")}`,
      skipped.length > 0 && `not_checked in ${counted(skipped.length, "run")}`,
    ];
    const items = [...found.slice(0, FINDINGS_SHOWN), ...skipped.slice(0, 1)].map((one) => ({
      title: one.run_id,
      text: one.message,
    }));
    const more =
      found.length > FINDINGS_SHOWN ? [{ title: `and ${found.length - FINDINGS_SHOWN} more, in --json` }] : [];
    return [
      { heading: `${code}: ${counts.filter(Boolean).join(", ")}` },
      ...(items.length > 0 ? [{ items: [...items, ...more] }] : []),
    ];
  };
  await print(command, { findings, unchecked }, () => asText(rules.flatMap(blocksOf)));
  const hasMistake = unchecked.some(({ code }) => rules.some((rule) => rule.code === code && rule.forbid));
  if (findings.length > 0 || hasMistake) process.exitCode = 1;
}

async function endedRunsOf(client: Client, setId: string): Promise<string[]> {
  const { report } = await client.getTrialSet(setId);
  return report.tasks.flatMap(({ trials }) =>
    trials.flatMap(({ run_id, verdict }) => (run_id && verdict ? run_id : [])),
  );
}
