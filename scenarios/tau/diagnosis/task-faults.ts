import type { Check, Finding } from "../../../protocol/diagnosis.ts";
import { TRANSFER } from "../common-tools.ts";
import { argumentsOf, passesIdle } from "../grade.ts";
import { equal } from "../python/values.ts";
import { type Case, finding } from "./transcript.ts";
import { quoted } from "./words.ts";
import { describeCall } from "./writes.ts";

/** Ways in which a pass shows less than it seems to. The reward stays. */
export function findWeakPasses(run: Case): Finding[] {
  const { domain, tables, task, reference, calls, outcome } = run;
  if (!outcome.passed) return [];
  const note = (code: string, message: string) => finding(code, null, message, { owner: "task", basis: "proved" });
  const skipped = reference.steps.filter((step) => !calls.some(({ name }) => name === step.name));
  const wantsTransfer = task.actions.some(({ name }) => name === TRANSFER) && outcome.reason !== "transfer";
  return [
    ...(wantsTransfer
      ? [
          note(
            "passed_without_transfer",
            "The task expects a hand-off to a person. The grader does not check for one, and there was none.",
          ),
        ]
      : []),
    ...skipped.map((step) => {
      const why = step.status === "ok" ? "changes nothing in the end" : `fails with ${quoted(step.output)}`;
      return note(
        "passed_without_write",
        `The task lists ${describeCall(run, { ...step, given: argumentsOf(step) })}, which the agent never called. It ${why}.`,
      );
    }),
    ...(passesIdle(domain.tools, tables, task)
      ? [note("passes_idle", "An agent that does nothing passes this task too.")]
      : []),
  ];
}

export function checkActions({ task, calls }: Case): Check {
  const check = { name: "actions", counts: false } as const;
  if (task.actions.length === 0) return { ...check, status: "not_checked", message: "The task lists no action." };
  const made = task.actions.filter((action) =>
    calls.some(({ name, given }) => name === action.name && (name === TRANSFER || equal(given, argumentsOf(action)))),
  );
  const message = `The agent made ${made.length} of the task's ${task.actions.length} listed calls.`;
  return { ...check, status: made.length === task.actions.length ? "passed" : "failed", message };
}
