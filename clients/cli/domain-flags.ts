import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Rule } from "../../core/protocol/rules.ts";
import type { DomainIdentity } from "../../core/protocol/tool-calls.ts";
import { findDomain } from "../../scenarios/tau/builds.ts";
import type { Client } from "../../sdk/client.ts";
import { type OpenDomain, openDomain } from "../domains/open.ts";
import { describeProblem, problemOfStep } from "../domains/problems.ts";
import { datasetOf, hasResult, playReferences, requireValid } from "../domains/references.ts";
import { withTools } from "../domains/serve.ts";
import { FileError } from "../formats/file-error.ts";
import { saveAndUpload } from "../runner/dataset-copies.ts";
import type { RunnerOptions } from "../runner/run-set.ts";
import { isPythonAgent } from "./agent/own-module.ts";
import { showOutputOf } from "./agent/show-output.ts";
import { UsageError } from "./errors.ts";
import { notice } from "./output.ts";
import { seconds } from "./parse-flags.ts";

const DEFAULT_TOOL_TIMEOUT_SECONDS = 30;
/** The lab gives up on a call a few minutes after this. */
const MAX_TOOL_TIMEOUT_SECONDS = 600;
const MAX_PROCESSES = 8;

export interface DomainFlags {
  domain?: string;
  python?: string;
  toolTimeout?: number;
  showOutput?: boolean;
}

/** Adds the flags that name a team's own domain, which `run`, `play`, `fork` and `datasets check` share. */
export function addDomainFlags(command: Command): Command {
  return command
    .optionsGroup("Your own domain:")
    .addOption(
      new Option("--domain <folder>", "in place of --scenario: a folder like init's, or tau2:NAME").conflicts([
        "scenario",
        "dataset",
      ]),
    )
    .option(
      "--python <path>",
      "the interpreter for its tools, or for your agent (default: the active virtual environment's, or python3)",
    )
    .option("--tool-timeout <seconds>", `for one call (default: ${DEFAULT_TOOL_TIMEOUT_SECONDS})`, toolTimeout);
}

export function rulesOption(description: string): Option {
  return new Option("--rules <file>", description);
}

/** Starts the tools of the domain that the flags name, if they name one. */
export async function openDomainOf({
  domain,
  python,
  toolTimeout,
  showOutput,
  agent,
  controlAgent,
  scenario,
}: DomainFlags & { agent?: string; controlAgent?: string; scenario?: string }): Promise<OpenDomain | undefined> {
  if (domain === undefined) {
    if (scenario && !findDomain(scenario) && existsSync(join(scenario, "tasks.json")))
      throw new UsageError(`${scenario} is a domain's folder. Give it with --domain, in place of --scenario.`);
    if (toolTimeout !== undefined) throw new UsageError("--tool-timeout is for --domain.");
    if (python !== undefined && !isPythonAgent(agent) && !isPythonAgent(controlAgent))
      throw new UsageError("--python is for --domain, or for an --agent in Python.");
    return undefined;
  }
  if (findDomain(domain) && !existsSync(domain))
    throw new UsageError(`There is no folder ${domain}. For the built-in domain, use --scenario ${domain}.`);
  return openDomain(domain, {
    python,
    timeoutMs: (toolTimeout ?? DEFAULT_TOOL_TIMEOUT_SECONDS) * 1000,
    maxProcesses: MAX_PROCESSES,
    echo: showOutput ? showOutputOf("tools") : undefined,
    warn: notice,
  });
}

/** The rules in the file that the flags name, or else in the domain's own. */
export async function rulesOf(file: string | undefined, domain?: OpenDomain): Promise<Rule[] | undefined> {
  const path = file ?? domain?.draft.files.rules;
  // The import is lazy because few commands need YAML.
  const rules = path === undefined ? [] : await (await import("../formats/rules-file.ts")).readRulesFile(path);
  if (file !== undefined && rules.length === 0) throw new FileError(`Cannot use ${file}: it has no rules.`);
  return rules.length > 0 ? rules : undefined;
}

/** Plays the references, and gives the lab the domain's data set unless it has it. Returns its id. */
export async function uploadDomain(client: Client, domain: OpenDomain): Promise<string> {
  const steps = await playReferences(domain);
  const problemsWhere = (hasOne: boolean) =>
    steps.filter(({ answer }) => hasResult(answer) === hasOne).flatMap((step) => problemOfStep(domain, step));
  const [[fatal], [failing]] = [problemsWhere(false), problemsWhere(true)];
  const seeAll = "To see every problem, run tavernbench datasets check with the same --domain.";
  if (fatal) throw new FileError(`${describeProblem(fatal)}\n${seeAll}`);
  if (failing) notice(`${describeProblem(failing)} ${seeAll}`);

  const content = datasetOf(domain, steps);
  requireValid(content);
  return saveAndUpload(client, content);
}

/** To go on with a set or a run, the tools and the records must be the ones that it began with. */
export function requireSameDomain(
  what: string,
  recorded: DomainIdentity | undefined,
  domain: OpenDomain | undefined,
): void {
  if (!recorded && domain) throw new UsageError(`${what} is not of a team's own domain. Leave out --domain.`);
  if (!recorded) return;
  if (!domain) throw new UsageError(`${what} needs the tools of ${recorded.name}. Name them with --domain.`);
  const { tools_sha256, records_sha256 } = domain.identity;
  const changed =
    tools_sha256 !== recorded.tools_sha256 ? "tools' code" : records_sha256 !== recorded.records_sha256 && "records";
  if (changed)
    throw new UsageError(
      `${what} was played with other ${changed} than ${domain.identity.name} has now. Put that back, or start a new set.`,
    );
}

export function withDomain(options: RunnerOptions, domain: OpenDomain | undefined): RunnerOptions {
  return domain ? { ...options, configuration: withTools(options.configuration, domain.hosts) } : options;
}

function toolTimeout(text: string): number {
  if (seconds(text) <= MAX_TOOL_TIMEOUT_SECONDS) return seconds(text);
  throw new InvalidArgumentError(`It must be at most ${MAX_TOOL_TIMEOUT_SECONDS}.`);
}
