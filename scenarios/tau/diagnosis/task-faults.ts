import { quoted } from "../../../core/diagnosis/words.ts";
import type { Finding } from "../../../core/protocol/diagnosis.ts";
import { TRANSFER } from "../common-tools.ts";
import { argumentsOf } from "../grade.ts";
import { finding, type ServiceCase, transferOf } from "./case.ts";
import { describeCall } from "./writes.ts";

/** Ways in which a pass shows less than it seems to. The reward stays. */
export function findWeakPasses(run: ServiceCase): Finding[] {
  const { domain, task, reference, calls, outcome } = run;
  if (!outcome.passed) return [];
  const note = (code: string, message: string) => finding(code, null, message, { owner: "task", basis: "proved" });
  const skipped = reference.steps.filter((step) => !calls.some(({ name }) => name === step.name));
  const wantsTransfer = task.actions.some(({ name }) => name === TRANSFER) && !transferOf(run);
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
    ...(domain.edition.passesIdle(run)
      ? [note("passes_idle", "An agent that does nothing passes this task too.")]
      : []),
  ];
}
