import { does, sentencesThat } from "../../../core/diagnosis/speech.ts";
import { saidBy } from "../../../core/diagnosis/transcript.ts";
import { mentions, quoted } from "../../../core/diagnosis/words.ts";
import type { Finding } from "../../../core/protocol/diagnosis.ts";
import { TRANSFER } from "../common-tools.ts";
import { differingKeys } from "../database.ts";
import type { TaskContext } from "../domain.ts";
import { initialChanges } from "../environment.ts";
import { argumentsOf, playReference, writesOf } from "../grade.ts";
import { equal } from "../python/values.ts";
import { callTool } from "../tool.ts";
import { finding, type ServiceCase, transferOf } from "./case.ts";
import { breachesOf } from "./rules.ts";
import { describeCall } from "./writes.ts";

/** Ways in which a pass shows less than it seems to. The reward stays. */
export function findWeakPasses(run: ServiceCase): Finding[] {
  const { domain, task, reference, calls, outcome } = run;
  if (!outcome.passed) return [];
  const note = (code: string, message: string) => finding(code, null, message, { owner: "task", basis: "proved" });
  const skipped = reference.steps.filter((step) => !calls.some(({ name }) => name === step.name));
  // An agent that offered a hand-off, and stayed when the customer declined, left nothing out.
  const wasOffered = saidBy("agent", run).some(({ text }) => does("offers_transfer", text));
  const wantsTransfer = task.actions.some(({ name }) => name === TRANSFER) && !transferOf(run) && !wasOffered;
  return [
    ...(wantsTransfer
      ? [
          note(
            "passed_without_transfer",
            "The task lists a hand-off to a person, which the agent never offered or made. The grader does not check for it.",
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

/**
 * Where a task expects no change: each change that its instruction speaks of, and that breaks no rule. Only a tool that
 * has rules and takes just a record's id can be tried. If the instruction names none of the customer's records, the
 * customer may pick any.
 */
export function findAllowedRequests(context: TaskContext): { tool: string; target: string }[] {
  const { domain, task, tables } = context;
  if (writesOf(playReference(context)).length > 0) return [];
  const before = initialChanges(context);
  const asked = sentencesThat("wants", task.instruction);
  return domain.tools.flatMap(({ name, kind, topic, parameters }) => {
    const [parameter = "", another] = Object.keys(parameters);
    const records = tables.get(domain.references[parameter] ?? "");
    const isTriable = kind === "write" && !another && domain.rules.some(({ tools }) => tools.includes(name));
    if (!isTriable || !records || !task.user_id || !asked.some((sentence) => topic?.test(sentence))) return [];
    const own = [...records].filter(([, text]) => text.includes(`"${task.user_id}"`)).map(([id]) => id);
    const named = own.filter((id) => mentions(task.instruction, id));
    return (named.length > 0 ? named : own).flatMap((target) => {
      const given = new Map([[parameter, target]]);
      const { status, changes: after } = callTool(context, before, name, given);
      const call = { name, given, before, after };
      const breaches = breachesOf({ ...context, policy: "" }, call, [call], () => task.instruction);
      return status === "ok" && breaches.length === 0 ? { tool: name, target } : [];
    });
  });
}

/** The agent made the reference's own call on the same records, and a team's tool changed them in another way. */
export function findUnrepeatableCall(run: ServiceCase): Finding | null {
  if (!run.domain.outside) return null;
  const steps = writesOf(run.reference);
  const call = run.calls.find(({ name, given, before, after }) =>
    steps.some(
      (step) =>
        step.name === name &&
        equal(step.given, given) &&
        differingKeys(run, step.before, before).length === 0 &&
        differingKeys(run, step.changes, after).length > 0,
    ),
  );
  if (!call) return null;
  const message = `The agent made the reference's own call, ${describeCall(run, call)}, and the tool changed the records in another way than it did for the reference. It may use a clock or a random id.`;
  return finding("tool_not_repeatable", call.sequence, message, { owner: "task", basis: "proved", tool: call.name });
}
