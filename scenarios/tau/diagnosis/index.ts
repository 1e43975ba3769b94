import type { Explanation, ReplayedEpisode } from "../../../core/episode/capabilities.ts";
import type { Finding } from "../../../core/protocol/diagnosis.ts";
import { PROFILE } from "../common-tools.ts";
import type { TaskContext } from "../domain.ts";
import type { State } from "../state.ts";
import { counts, reviewGrade } from "./checks.ts";
import { findChanges, findDifferences } from "./differences.ts";
import { explainEnding, scriptDoubts, withFaultType } from "./ending.ts";
import { findHarmlessDifference } from "./harmless.ts";
import { explainMissingWrite } from "./missing-write.ts";
import { COMMON_POLICY_CODES, checkPolicy } from "./policy.ts";
import { findWeakPasses } from "./task-faults.ts";
import { type Call, type Case, finding, layOut, saidBy } from "./transcript.ts";
import { quoted } from "./words.ts";
import { describeCall, type Fault, findWriteFaults } from "./writes.ts";
import { explainWrongArgument } from "./wrong-argument.ts";

const NO_EARLIER_CAUSE = "The rules found no earlier cause.";

/** What the grader saw, and the earlier action behind it, when the trace shows one. */
interface Traced {
  fault: Finding;
  origin: Finding | null;
}

/** Explains a run from the expected and the actual database, and from what was said. It needs no model. */
export function explain(context: TaskContext, episode: ReplayedEpisode<State>): Explanation {
  const run = layOut(context, episode);
  const differences = findDifferences(run);
  const { checks, unmet, doubtful } = reviewGrade(run);
  const policy = checkPolicy(run);
  const panels = { checks, differences, changes: findChanges(run) };
  const remarks = [...policy, ...doubtful, ...findWeakPasses(run)];
  if (run.outcome.passed !== false) return { cause: null, firstDamage: null, others: remarks, panels };

  const faults = counts(run, "DB") ? findWriteFaults(run) : [];
  const setBy = differences.flatMap(({ action_sequence }) => action_sequence ?? []);
  const firstSet = setBy.length > 0 ? Math.min(...setBy) : null;
  const harmless = counts(run, "DB") ? findHarmlessDifference(run, firstSet) : null;
  const traced = harmless
    ? []
    : faults.map((fault) => ({ ...trace(run, fault, policy), bad: fault.made !== undefined }));
  const causeOf = ({ fault, origin }: Traced) =>
    origin ?? { ...fault, message: `${fault.message} ${NO_EARLIER_CAUSE}` };
  const firstBad = traced.find(({ bad }) => bad);
  const cutShort = explainEnding(run);

  const refusal = traced.map(causeOf).find(({ code }) => code === "wrongly_refused" || code === "task_breaks_policy");
  const refusedFirst = refusal && Number(refusal.action_sequence) < Number(firstBad?.fault.action_sequence);

  // A wrong write is beyond mending, unless a refusal had failed the run before it. What is merely left undone may be
  // so because the run was cut short.
  const cause =
    (refusedFirst ? refusal : firstBad && causeOf(firstBad)) ??
    cutShort ??
    traced.map(causeOf)[0] ??
    unmet[0] ??
    harmless ??
    finding("wrong_order", firstSet, "The agent made the expected changes, in an order that gave another result.", {
      fault_type: "other",
    });
  const others = [
    ...traced.map(({ fault, origin, bad }) => (bad || !cutShort ? fault : (origin ?? fault))),
    ...unmet,
    harmless,
    cutShort,
    ...scriptDoubts(run),
  ];
  return {
    cause: withFaultType(cause),
    firstDamage: firstBad?.fault ?? null,
    others: [
      ...others.filter((other): other is Finding => other !== null && !cause.message.startsWith(other.message)),
      ...remarks,
    ],
    panels,
  };
}

function trace(run: Case, { wanted, made }: Fault, policy: Finding[]): Traced {
  if (!made) return explainMissingWrite(run, wanted);
  const breaches = policy.filter(
    ({ action_sequence, code }) => action_sequence === made.sequence && code !== "acted_before_identifying",
  );
  const breach = breaches.find(({ code }) => code !== "write_without_confirmation") ?? breaches[0];
  if (wanted?.name === made.name) {
    const { fault, origin } = explainWrongArgument(run, wanted, made);
    const blind = run.calls.some(({ name, sequence }) => name === PROFILE && sequence < made.sequence)
      ? ""
      : ` It had not called ${PROFILE}.`;
    // A rule that the same call broke often says what the agent got wrong.
    const broken = breach &&
      !COMMON_POLICY_CODES.includes(breach.code) && {
        ...fault,
        message: `${fault.message} ${breach.message.replace(/^At action \d+, the/, "The")}${blind}`,
      };
    return { fault, origin: origin ?? (broken || null) };
  }

  const did = `At action ${made.sequence}, the agent called ${describeCall(run, made)}`;
  const details = { fault_type: "called_wrong_tool", tool: made.name };
  const fault = wanted
    ? finding("wrong_tool", made.sequence, `${did}, where the task expects ${wanted.name}.`, {
        ...details,
        expected: wanted.arguments,
      })
    : finding(
        "extra_write",
        made.sequence,
        `${did}, which the task does not expect.${lastRequest(run, made)}`,
        details,
      );
  if (!breach) {
    const doubt =
      "No rule that the lab checks forbids it, so the trace does not show whether the agent, the customer or the task is at fault.";
    return { fault, origin: { ...fault, message: `${fault.message} ${doubt}` } };
  }
  const code = breach.code === "write_without_confirmation" ? "unconfirmed_write" : "forbidden_write";
  const instead = wanted ? `The task expects ${wanted.name}.` : "The task expects no such change.";
  return {
    fault,
    origin: finding(code, made.sequence, `${breach.message} ${instead}`, { ...details, policy_code: breach.code }),
  };
}

function lastRequest(run: Case, { sequence }: Call): string {
  const said = saidBy("user", run, sequence).at(-1);
  return said ? ` At action ${said.sequence} the customer had said ${quoted(said.text)}.` : "";
}
