import type { Command } from "commander";
import { decisiveAction } from "../../../core/protocol/diagnosis.ts";
import { usageText } from "../../../core/protocol/figures.ts";
import { runPath } from "../../../core/protocol/site-paths.ts";
import { counted } from "../../../core/protocol/wording.ts";
import type { Diagnosis } from "../../../sdk/wire.ts";
import { DEFAULT_CONCURRENCY, MAX_CONCURRENCY, modelOptions } from "../agent/flags.ts";
import { connect, type Lab } from "../connect.ts";
import { diagnosisText, verdictText } from "../diagnosis-text.ts";
import { AgentError, UsageError } from "../errors.ts";
import { notice, print, wrap } from "../output.ts";
import { isTrialSetId, wholeNumber } from "../parse-flags.ts";
import type { ReaderFlags } from "../reader/read-run.ts";
import type { SetReading } from "../reader/read-set.ts";
import { reportText } from "../report/deliver.ts";

const MODEL_FLAGS = ["--model", "--base-url", "--price", "--max-cost", "--max-retries"];

type Flags = Omit<ReaderFlags, "model"> & { model?: string };

export function addDiagnose(program: Command): void {
  const diagnose = program
    .command("diagnose")
    .summary("say why a run failed")
    .description(
      "Say where a run that has ended went wrong, why, and what would have worked. With --model, a model reads it too, or reads each failed run of a set that it has not read yet. The lab checks its quotes, and keeps what holds.",
    )
    .argument("<run|set>", "the id of a run or of a trial set")
    .optionsGroup("A model as reader:");
  for (const option of modelOptions()) if (MODEL_FLAGS.includes(String(option.long))) diagnose.addOption(option);
  diagnose
    .option("--concurrency <n>", "runs read at once", wholeNumber(1, MAX_CONCURRENCY), DEFAULT_CONCURRENCY)
    .action(async (id: string, { model, ...flags }: Flags, command: Command) => {
      const stray = command.options.find((option) => command.getOptionValueSource(option.attributeName()) === "cli");
      if (stray && model === undefined) throw new UsageError(`${stray.long} needs --model.`);
      if (flags.maxCost !== undefined && !isTrialSetId(id))
        throw new UsageError("--max-cost is for a trial set. One run takes one call, or two at most.");
      const readerFlags = model === undefined ? undefined : { ...flags, model };
      await (isTrialSetId(id) ? diagnoseSet : diagnoseRun)(await connect(), id, readerFlags, command);
    });
}

export async function diagnosisPage(lab: Lab, runId: string, diagnosis: Diagnosis): Promise<string> {
  const link = await lab.link(runPath(runId, decisiveAction(diagnosis)));
  return [`${runId} ${verdictText(diagnosis.verdict)}`, diagnosisText(diagnosis), link].join("\n\n");
}

async function diagnoseRun(lab: Lab, runId: string, flags: ReaderFlags | undefined, command: Command): Promise<void> {
  // This fails for an active run, with the usual message, before any tokens are spent.
  const before = await lab.client.diagnosis(runId);
  const diagnosis = flags ? await withReading(lab, runId, flags) : before;
  await print(command, diagnosis, () => diagnosisPage(lab, runId, diagnosis));
}

async function withReading({ client }: Lab, runId: string, flags: ReaderFlags): Promise<Diagnosis> {
  const { openReader, readAndStore } = await import("../reader/read-run.ts");
  const result = await readAndStore(client, await openReader(flags), runId);
  if ("fault" in result) throw new AgentError(`${flags.model} gave no reading, so nothing was stored. ${result.fault}`);
  return result.diagnosis;
}

async function diagnoseSet(lab: Lab, setId: string, flags: ReaderFlags | undefined, command: Command): Promise<void> {
  const [{ openReader }, { readSet }] = await Promise.all([
    import("../reader/read-run.ts"),
    import("../reader/read-set.ts"),
  ]);
  const reading = flags && (await readSet(lab.client, await openReader(flags), setId, flags));
  const reported = await lab.client.getTrialSet(setId);
  await print(command, { ...reported, reading }, async () =>
    [await reportText(lab, reported, []), ...(reading ? [wrap(readingText(reading))] : [])].join("\n\n"),
  );
  if (!reading) return;
  const { left, unreadable } = reading;
  if (left.length > 0) notice(`--max-cost left ${counted(left.length, "run")} unread. Raise it to go on.`);
  if (unreadable.length > 0)
    notice(`Nothing was stored for ${counted(unreadable.length, "run")}. The same command tries again.`);
  if (left.length + unreadable.length > 0) process.exitCode = 1;
}

function readingText({ model, read, skipped, usage }: SetReading): string {
  const before = skipped.length > 0 ? `, and had read ${skipped.length} before` : "";
  const used = usage.input_tokens === null ? "" : ` It used ${usageText(usage)}.`;
  return `${model} read ${counted(read.length, "failed run")}${before}.${used}`;
}
