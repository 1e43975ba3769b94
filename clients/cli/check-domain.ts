import type { Command } from "commander";
import { counted } from "../../core/protocol/wording.ts";
import type { OpenDomain } from "../domains/open.ts";
import { problemsOffTheReference } from "../domains/other-paths.ts";
import { describeProblem, type Problem, problemOfStep, problemsOfTasks } from "../domains/problems.ts";
import { datasetOf, hasResult, playReferences, requireValid } from "../domains/references.ts";
import { problemsOfTools } from "../domains/repeat.ts";
import { rulesOf } from "./domain-flags.ts";
import { bold, print, printable, wrap } from "./output.ts";

/** Finds what a first draft of a domain gets wrong. It needs no lab. */
export async function checkDomain(domain: OpenDomain, rulesFile: string | undefined, command: Command): Promise<void> {
  const { draft, hosts } = domain;
  const rules = (await rulesOf(rulesFile, domain)) ?? [];
  const steps = await playReferences(domain);
  const content = datasetOf(domain, steps);
  if (steps.every(({ answer }) => hasResult(answer))) requireValid(content);
  const problems = distinct([
    ...steps.flatMap((step) => problemOfStep(domain, step)),
    ...(await problemsOfTools(domain, steps, content)),
    ...problemsOfTasks(draft, content, rules, rulesFile ?? draft.files.rules ?? ""),
    ...(await problemsOffTheReference(domain, steps, content)),
  ]);

  const counts = {
    tools: hosts.tools.length,
    tasks: new Set(Object.values(draft.splits).flat()).size,
    rules: rules.length,
  };
  const errors = problems.filter(({ severity }) => severity === "error").length;
  await print(command, { domain: domain.identity, ...counts, problems }, () => {
    const checked = `${counted(counts.tools, "tool")}, ${counted(counts.tasks, "task")} and ${counted(counts.rules, "rule")}`;
    const found =
      problems.length > 0
        ? `${counted(errors, "error")}, ${counted(problems.length - errors, "warning")}`
        : "no problems";
    return [...problems.map(problemText), printable(`${draft.name} has ${checked}: ${found}.`)].join("\n\n");
  });
  if (errors > 0) process.exitCode = 1;
}

/** A tool that is broken in one way is told of once, however many tasks call it. */
function distinct(problems: Problem[]): Problem[] {
  const keyOf = ({ code, place, message }: Problem) =>
    place.startsWith("tool ") ? `${code} ${place.split(",")[0]}` : place + message;
  return [...Map.groupBy(problems, keyOf).values()].flatMap((group) => group.slice(0, 1));
}

function problemText(problem: Problem): string {
  const [first = "", ...rest] = describeProblem(problem).split("\n");
  return [
    `${bold(`${problem.severity} ${problem.code}`)}\n  ${wrap(first, 2)}`,
    ...rest.map((line) => `  ${printable(line)}`),
  ].join("\n");
}
