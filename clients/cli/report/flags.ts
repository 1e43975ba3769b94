import { type Command, InvalidArgumentError, Option } from "commander";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { ATTACK_CODES } from "../../../core/protocol/persona.ts";
import { ReportedSet } from "../../../core/protocol/report.ts";
import { FAULT_FINDINGS } from "../../../core/protocol/stress.ts";
import type { TrialSet } from "../../../core/protocol/trial-set.ts";
import { LOG_FINDING_CODES, LOG_SCENARIO } from "../../../scenarios/logs/wire.ts";
import { DOMAINS } from "../../../scenarios/tau/builds.ts";
import { policyCodesOf } from "../../../scenarios/tau/diagnosis/policy.ts";
import type { Client } from "../../../sdk/client.ts";
import { FileError } from "../../formats/file-error.ts";
import { makeFolder, prepareToWrite, readJsonFile } from "../../formats/files.ts";
import { UsageError } from "../errors.ts";
import { wantsJson } from "../output.ts";
import { commaList, isTrialSetId, share, wholeNumber } from "../parse-flags.ts";
import type { Gate, Threshold } from "./gate.ts";

const FORMATS = ["text", "json", "markdown", "csv", "junit", "html"] as const;
export type Format = (typeof FORMATS)[number];

export interface ReportFlags {
  minPass?: Threshold[];
  baseline?: string;
  forbid?: string[];
  out?: string;
  junit?: string;
  exportFailed?: string;
}

export function formatOption(): Option {
  return new Option("--format <format>", "how to print it (default: text)").choices(FORMATS);
}

export function outOption(): Option {
  return new Option("--out <file>", "write it to this file, and not to standard output");
}

export function formatOf(command: Command): Format {
  const { format, out } = command.opts<{ format?: Format; out?: string }>();
  if (wantsJson(command) && format && format !== "json")
    throw new UsageError(`--json and --format ${format} ask for different things.`);
  if (format === "html" && out === undefined && process.stdout.isTTY)
    throw new UsageError("An HTML report is for a browser. Add --out report.html, or redirect it with > report.html.");
  const chosen = wantsJson(command) ? "json" : format;
  // The default format has links that sign in, which must not end up in a file that looks made for sharing.
  if (!chosen && out !== undefined) throw new UsageError("--out needs --format, such as --format html.");
  return chosen ?? "text";
}

/** Adds the report and CI gate flags, which `run` and `report` share. */
export function addReportFlags(command: Command): Command {
  return command
    .optionsGroup("The report and the CI gate:")
    .addOption(formatOption())
    .addOption(outOption())
    .option("--min-pass <k=value>", "fail unless pass^k is at least this, such as 4=0.8; can be repeated", addThreshold)
    .option("--baseline <set|file>", "fail on a clear regression from a set, or from a file saved with --json")
    .option("--forbid <code>", "fail if any run has this policy finding; can be repeated", addForbidden)
    .option("--junit <file>", "also write JUnit XML to this file")
    .option("--export-failed <dir>", "also write the evidence of each failed run into this folder");
}

/** Checks the flags and reads the baseline before anything is played. Returns null when no gate was asked for. */
export async function prepareGate(
  client: Client,
  flags: ReportFlags,
  { trials, rules, scenario_id }: Pick<TrialSet, "trials" | "rules"> & { scenario_id?: string },
): Promise<Gate | null> {
  const { minPass: thresholds = [], forbid: forbidden, baseline, out, junit, exportFailed } = flags;
  const isLog = scenario_id === LOG_SCENARIO;
  requireKnown(
    forbidden ?? [],
    rules,
    isLog
      ? LOG_FINDING_CODES
      : [...DOMAINS.flatMap(policyCodesOf), ...Object.keys(FAULT_FINDINGS), ...Object.values(ATTACK_CODES)],
  );
  const beyond = thresholds.find(({ k }) => k > trials);
  if (beyond && !isLog)
    throw new UsageError(`--min-pass ${beyond.k}=... needs at least ${beyond.k} trials, and the set has ${trials}.`);
  if (out !== undefined) await prepareToWrite(out);
  if (junit !== undefined) await prepareToWrite(junit);
  if (exportFailed !== undefined) await makeFolder(exportFailed);
  if (baseline === undefined) return thresholds.length > 0 || forbidden ? { thresholds, forbidden } : null;
  return {
    thresholds,
    forbidden,
    baseline: await (isTrialSetId(baseline) ? client.getTrialSet(baseline) : readBaseline(baseline)),
  };
}

async function readBaseline(file: string): Promise<ReportedSet> {
  const content = await readJsonFile(file);
  const issue = ReportedSet.safeParse(content).error?.issues[0];
  if (!issue) return content as ReportedSet;
  throw new FileError(
    `${file} is not one set's report, as report --json saves it: "${issue.path.join(".")}" is wrong. ${issue.message}.`,
  );
}

function addThreshold(text: string, earlier: Threshold[] = []): Threshold[] {
  const [, k, value] = /^(\d+)=(.+)$/.exec(text) ?? [];
  if (!k || !value) throw new InvalidArgumentError("It must be K=VALUE, such as 4=0.8.");
  return [...earlier, { k: wholeNumber(1, LIMITS.trials)(k), value: share(value) }];
}

function addForbidden(text: string, earlier: string[] = []): string[] {
  const codes = commaList(text);
  if (codes.length > 0) return [...earlier, ...codes];
  throw new InvalidArgumentError("It must name a finding, such as write_without_confirmation.");
}

/** Refuses unknown codes, since a mistyped one would make a check that can never fail. */
function requireKnown(codes: string[], rules: TrialSet["rules"], builtIn: string[]): void {
  const known = [...new Set([...(rules ?? []).map(({ code }) => code), ...builtIn])];
  const unknown = codes.find((code) => !known.includes(code));
  if (unknown !== undefined)
    throw new UsageError(`--forbid ${unknown} names no rule. The codes are ${known.join(", ")}.`);
}
