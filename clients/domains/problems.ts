import { applyRule, placeOf } from "../../core/diagnosis/rules/check.ts";
import { findRulesFault } from "../../core/diagnosis/rules/fit.ts";
import { quoted } from "../../core/diagnosis/words.ts";
import { sum } from "../../core/protocol/figures.ts";
import type { Rule } from "../../core/protocol/rules.ts";
import type { ToolResult } from "../../core/protocol/tool-calls.ts";
import { counted } from "../../core/protocol/wording.ts";
import { loadDataset, taskContext } from "../../scenarios/tau/dataset.ts";
import { referenceCalls } from "../../scenarios/tau/diagnosis/team-rules.ts";
import type { TaskContext } from "../../scenarios/tau/domain.ts";
import { OWN_BUILD } from "../../scenarios/tau/own/build.ts";
import { ownDomain } from "../../scenarios/tau/own/domain.ts";
import { isWrite } from "../../scenarios/tau/tool.ts";
import type { DatasetContent, Task } from "../../scenarios/tau/wire.ts";
import type { Draft } from "../formats/domain-folder.ts";
import { READ_WROTE_PREFIX } from "./hosts/pool.ts";
import type { OpenDomain } from "./open.ts";
import type { PlayedStep } from "./references.ts";

/** Something wrong with a domain. An error would give a wrong score or none, and a warning is worth a look. */
export interface Problem {
  code: string;
  severity: "error" | "warning";
  file: string;
  /** Such as "task 3, action 2" or "tool freeze_card". */
  place: string;
  message: string;
  remedy: string;
}

export function describeProblem({ file, place, message, remedy }: Problem): string {
  return `${file}, ${place}: ${message}${message.includes("\n") ? "\n" : " "}${remedy}`.trimEnd();
}

/** What is wrong with one call of a reference, if anything. */
export function problemOfStep({ draft, hosts }: OpenDomain, { task, position, input, answer }: PlayedStep): Problem[] {
  const inTask = {
    severity: "error",
    file: draft.files.tasks,
    place: `task ${task.id}, action ${position + 1}`,
  } as const;
  if (!answer) {
    const remedy = `Use one of ${hosts.tools.map(({ name }) => name).join(", ")}, or add it to ${draft.files.tools}.`;
    return [{ ...inTask, code: "unknown_tool", message: `There is no tool ${quoted(input.name)}.`, remedy }];
  }
  if ("crash" in answer) return [crashProblem(draft, input.name, answer, `for task ${task.id}`)];
  if (!answer.error) return [];
  const message = `The reference's call of ${input.name} fails with ${quoted(answer.output, 300)}.`;
  return [
    { ...inTask, code: "reference_fails", message, remedy: "Correct its kwargs, or the records that they name." },
  ];
}

export function crashProblem({ files }: Draft, tool: string, answer: { crash: string }, when: string): Problem {
  const where = { severity: "error", file: files.tools, place: `tool ${tool}, called ${when}` } as const;
  return answer.crash.startsWith(READ_WROTE_PREFIX)
    ? { ...where, code: "read_writes", message: answer.crash, remedy: "" }
    : {
        ...where,
        code: "tool_crashes",
        message: answer.crash,
        remedy: "Mend the tool, or raise ToolError if the call is at fault.",
      };
}

/** τ-bench's tools refuse by returning "Error: ...", which here would count as a call that succeeded. */
export function errorAsTextProblem({ files }: Draft, tool: string, answer: ToolResult, when: string): Problem[] {
  if (answer.error || !/^(?:\{"error":"|error\b)/i.test(answer.output)) return [];
  return [
    {
      code: "error_as_text",
      severity: "warning",
      file: files.tools,
      place: `tool ${tool}, called ${when}`,
      message: `It returns ${quoted(answer.output, 100)}, which counts as a success for the customer, the rules and the diagnosis.`,
      remedy: "Raise ToolError instead.",
    },
  ];
}

/** What can be seen in the tasks once their references have been played. `rulesFile` is where `rules` are from. */
export function problemsOfTasks(draft: Draft, content: DatasetContent, rules: Rule[], rulesFile: string): Problem[] {
  const stored = { id: "", content };
  const [domain, dataset] = [ownDomain(content), loadDataset(stored)];
  const addresses = Object.entries(content.splits).flatMap(([split, tasks]) =>
    tasks.map(({ id }) => [id, { split, task_id: id }] as const),
  );
  const contexts = [...new Map(addresses).values()].map((address) => taskContext(domain, dataset, address));
  if (contexts.length === 0) return [];

  const scenario = OWN_BUILD.open(stored);
  const inputs = { ...scenario.defaultInputs, ...addresses[0]?.[1] };
  const faults = rules.flatMap((rule) => {
    const message = findRulesFault([rule], scenario, inputs);
    return message ? { rule, message } : [];
  });
  const usable = rules.filter((rule) => !faults.some((fault) => fault.rule === rule));
  const inRules = (rule: Rule) =>
    ({ code: "rule_mistake", severity: "error", file: rulesFile, place: `line ${rule.line}` }) as const;
  const unworkable = new Map<Rule, Problem>();
  const ofTasks = contexts.flatMap((context) => {
    const { task } = context;
    const calls = referenceCalls(context);
    const breaches = usable.flatMap((rule) => {
      const { broken, failure } = applyRule(rule, calls);
      if (failure && !unworkable.has(rule)) {
        const message = `${placeOf(rule)} cannot be worked out for ${failure.call.name} in task ${task.id}: ${failure.error}.`;
        unworkable.set(rule, { ...inRules(rule), message, remedy: "" });
      }
      return broken.map(
        ({ name }): TaskProblem => ({
          code: "reference_breaks_rule",
          severity: "error",
          message: `The reference's call of ${name} breaks the rule ${rule.code}, ${quoted(rule.policy, 200)}`,
          remedy: `An agent that keeps to the policy would fail. Change the task, or the rule on line ${rule.line} of ${rulesFile}.`,
        }),
      );
    });
    const found = [...breaches, ...ungradedProblems(context), ...scriptProblems(context), ...answerProblems(task)];
    return found.map((problem) => ({
      ...problem,
      file: draft.files.tasks,
      place: `task ${task.id}`,
    }));
  });
  return [
    ...faults.map(({ rule, message }) => ({ ...inRules(rule), message, remedy: "" })),
    ...unworkable.values(),
    ...ofTasks,
  ];
}

type TaskProblem = Omit<Problem, "file" | "place">;

/** Only records and answers are graded. A call that fails or changes nothing is the likelier cause of an idle pass. */
function ungradedProblems(context: TaskContext): TaskProblem[] {
  const { domain, task } = context;
  if (task.actions.some(({ result }) => result?.error)) return [];
  const empty = task.actions.find(({ name, result }) => isWrite(domain.tools, name) && result?.changes.length === 0);
  if (!empty) return idleProblem(context);
  const message = `The reference's call of ${empty.name} changes no record, so the grade cannot tell whether an agent made it.`;
  const remedy = "Have the tool note what it did in db itself, and not in a copy.";
  return [{ code: "write_changes_nothing", severity: "warning", message, remedy }];
}

function idleProblem(context: TaskContext): TaskProblem[] {
  if (!context.domain.edition.passesIdle(context)) return [];
  const [answer] = context.task.outputs;
  if (answer !== undefined) {
    const message = `An agent that does nothing passes this task, since its greeting holds the answer ${quoted(answer)}.`;
    return [{ code: "passes_idle", severity: "warning", message, remedy: 'Make the answers in "outputs" longer.' }];
  }
  const message = "An agent that does nothing passes this task, since it changes nothing and needs no answer.";
  const remedy =
    "If the agent is meant to refuse, also have the customer ask for a change or an answer that it must give.";
  return [{ code: "passes_idle", severity: "warning", message, remedy }];
}

/** A scripted customer leaves once its requests are met, so they must add up to the reference. */
function scriptProblems({ domain, task }: TaskContext): TaskProblem[] {
  if (!task.script) return [];
  const asked = sum(task.script.requests.map(({ changes = 0 }) => changes));
  const isMade = ({ name, result }: Task["actions"][number]) => isWrite(domain.tools, name) && !result?.error;
  const made = task.actions.filter(isMade).length;
  if (asked === made || task.actions.some(({ result }) => result?.error)) return [];
  const message = `Its script asks for ${counted(asked, "change")}, and its reference makes ${made}.`;
  const remedy = 'Make the requests\' "changes" add up to the number of writes in "actions".';
  return [{ code: "script_disagrees", severity: "error", message, remedy }];
}

/** Either list may hold more than the other by design. One stray in each suggests that only one of them was edited. */
function answerProblems({ script, outputs }: Task): TaskProblem[] {
  const answers = script?.requests.flatMap(({ answer }) => answer ?? []) ?? [];
  const covers = (answer: string, output: string) => answer.toLowerCase().includes(output.toLowerCase());
  const output = outputs.find((one) => !answers.some((answer) => covers(answer, one)));
  const answer = answers.find((one) => !outputs.some((other) => covers(one, other)));
  if (output === undefined || answer === undefined) return [];
  const message = `Its customer is content with the answer ${quoted(answer)}, and its grade needs ${quoted(output)}.`;
  const remedy = 'Make the request\'s "answer" and the task\'s "outputs" agree.';
  return [{ code: "answers_differ", severity: "warning", message, remedy }];
}
