import { quoted } from "../../core/diagnosis/words.ts";
import { parseJsonObject } from "../../core/protocol/parse-json.ts";
import type { RecordChanges, ToolInput } from "../../core/protocol/tool-calls.ts";
import { argumentsOf } from "../../scenarios/tau/grade.ts";
import { referencesIn } from "../../scenarios/tau/own/hints.ts";
import { dumps } from "../../scenarios/tau/python/json.ts";
import type { DatasetContent, Task } from "../../scenarios/tau/wire.ts";
import type { OpenDomain } from "./open.ts";
import { errorAsTextProblem, type Problem } from "./problems.ts";
import { hasResult, overlaid, type PlayedStep } from "./references.ts";

const UNKNOWN_ID = "no_such_id";

type Write = PlayedStep & { changes: RecordChanges };

/** Finds where an agent that strays from a reference, with a typo, another order or its own words, gets a wrong score or none. */
export async function problemsOffTheReference(
  domain: OpenDomain,
  steps: PlayedStep[],
  content: DatasetContent,
): Promise<Problem[]> {
  const problems = [
    ...steps.flatMap(({ task, input, answer }) =>
      hasResult(answer) ? errorAsTextProblem(domain.draft, input.name, answer, `for task ${task.id}`) : [],
    ),
    ...(await tryUnknownIds(domain, steps, content)),
  ];
  const writes = steps.flatMap((step) =>
    hasResult(step.answer) && step.answer.changes.length > 0 ? { ...step, changes: step.answer.changes } : [],
  );
  const stepsOf = Map.groupBy(steps, ({ task }) => task);
  const isKnowable = knowledgeOf(content);
  for (const [task, ofTask] of Map.groupBy(writes, (write) => write.task)) {
    const outputsBefore = ({ position }: Write) =>
      (stepsOf.get(task) ?? []).flatMap((step) =>
        step.position < position && hasResult(step.answer) ? step.answer.output : [],
      );
    const found = [
      ...(await findOrderedIds(domain, ofTask, content)),
      ...ofTask.flatMap((write) => findFreeText(write, (text) => isKnowable(task, outputsBefore(write), text))),
    ];
    problems.push(...found.map((one) => ({ ...one, severity: "warning" as const, file: domain.draft.files.tasks })));
  }
  return problems;
}

/** An agent's mistyped id must be refused. A crash would leave its run unscored, and so out of the figures. */
async function tryUnknownIds(
  { draft, hosts }: OpenDomain,
  steps: PlayedStep[],
  content: DatasetContent,
): Promise<Problem[]> {
  const references = referencesIn(content);
  const worked = steps.filter(({ answer }) => hasResult(answer) && !answer.error).map(({ input }) => input);
  const problems: Problem[] = [];
  for (const input of new Map(worked.map((one) => [one.name, one])).values()) {
    for (const [name, value] of argumentsOf(input)) {
      if (typeof value !== "string" || !Object.hasOwn(references, name)) continue;
      const answer = await hosts.call({ ...input, arguments: dumps(argumentsOf(input).set(name, UNKNOWN_ID)) });
      if (hasResult(answer)) {
        problems.push(...errorAsTextProblem(draft, input.name, answer, `with an unknown ${name}`));
        continue;
      }
      problems.push({
        code: "crashes_on_unknown_id",
        severity: "warning",
        file: draft.files.tools,
        place: `tool ${input.name}, called with an unknown ${name}`,
        message: answer.crash,
        remedy: "Raise ToolError there. A crash leaves the run unscored, so the agent's mistake would not count.",
      });
    }
  }
  return problems;
}

type TaskProblem = Omit<Problem, "file" | "severity">;

/** Finds two writes that also work the other way round, and then give their new records each other's ids. */
async function findOrderedIds(
  { hosts }: OpenDomain,
  writes: Write[],
  { tables }: DatasetContent,
): Promise<TaskProblem[]> {
  const adds = writes.flatMap((write) => {
    const isNew = ([table, id]: RecordChanges[number]) =>
      !write.input.changes.some((change) => change[0] === table && change[1] === id) &&
      !tables[table]?.some(([known]) => known === id);
    const added = write.changes.find(isNew);
    return added ? { write, table: added[0], id: added[1] } : [];
  });
  for (const [index, { write: first, table, id }] of adds.entries()) {
    const second = adds.slice(index + 1).find((later) => later.table === table)?.write;
    if (!second || isSameCall(first.input, second.input)) continue;
    const early = await hosts.call({ ...second.input, changes: first.input.changes });
    if (!hasResult(early) || !early.changes.some((change) => change[0] === table && change[1] === id)) continue;
    const late = await hosts.call({ ...first.input, changes: overlaid(first.input.changes, early.changes) });
    if (!hasResult(late) || late.error) continue;
    return [
      {
        code: "order_matters",
        place: `task ${first.task.id}, actions ${first.position + 1} and ${second.position + 1}`,
        message: `Whichever of these calls comes first gets the new id ${id} in ${table}, so an agent that makes them in the other order fails.`,
        remedy: "Build the id from the call's arguments, or have the customer ask for one change at a time.",
      },
    ];
  }
  return [];
}

function isSameCall(a: ToolInput, b: ToolInput): boolean {
  return a.name === b.name && a.arguments === b.arguments;
}

/** Finds a phrase that a write stores, and that the agent would have to guess word for word. */
function findFreeText({ task, position, input, changes }: Write, isKnowable: (text: string) => boolean): TaskProblem[] {
  return Object.entries(parseJsonObject(input.arguments) ?? {}).flatMap(([name, value]) => {
    // A single word may be a date or a code that the agent can work out.
    if (typeof value !== "string" || !/\p{L}\s+\p{L}/u.test(value)) return [];
    if (!changes.some(([, , record]) => record?.includes(escaped(value))) || isKnowable(value)) return [];
    return {
      code: "free_text",
      place: `task ${task.id}, action ${position + 1}`,
      message: `${input.name} stores its ${name}, ${quoted(value, 100)}, which nothing tells the agent. An agent that words it otherwise fails.`,
      remedy: "Give the argument a fixed list of values, have the customer say these words, or do not store it.",
    };
  });
}

/** Whether a text is in the policy, a tool's schema, what the customer knows, or an earlier call's result. */
function knowledgeOf({ policy, domain }: DatasetContent): (task: Task, outputs: string[], text: string) => boolean {
  const common = JSON.stringify([policy, domain?.tools]);
  return ({ instruction, script }, outputs, text) =>
    [common, JSON.stringify([instruction, script]), ...outputs].some((source) =>
      source.toLowerCase().includes(escaped(text).toLowerCase()),
    );
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
