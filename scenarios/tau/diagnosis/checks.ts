import { quoted } from "../../../core/diagnosis/words.ts";
import type { Check, Finding } from "../../../core/protocol/diagnosis.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { TRANSFER } from "../common-tools.ts";
import { holds } from "../environment.ts";
import { argumentsOf } from "../grade.ts";
import { equal } from "../python/values.ts";
import type { RewardComponent } from "../wire.ts";
import { reviewAnswers } from "./answers.ts";
import { finding, type ServiceCase } from "./case.ts";
import { findDifferences } from "./differences.ts";

interface Review {
  checks: Check[];
  /** What counts and was not met, beside the database and the answers. */
  unmet: Finding[];
}

const FIRST_EDITION_BASIS: RewardComponent[] = ["DB", "COMMUNICATE"];
const UNFINISHED = { fault_type: "goal_partially_completed", stopped: true } as const;

export function counts({ task }: ServiceCase, component: RewardComponent): boolean {
  return (task.reward_basis ?? FIRST_EDITION_BASIS).includes(component);
}

/** Each of the grader's checks, whether or not it counts. */
export function reviewGrade(run: ServiceCase): Review & { doubtful: Finding[] } {
  const answers = reviewAnswers(run, counts(run, "COMMUNICATE"));
  const reviews = [
    reviewDatabase(run),
    { checks: answers.checks, unmet: [] },
    reviewActions(run),
    ...(run.task.reward_basis ? [reviewAssertions(run), reviewVerdicts(run)] : []),
  ];
  return {
    checks: reviews.flatMap(({ checks }) => checks),
    unmet: reviews.flatMap(({ unmet }) => unmet),
    doubtful: answers.doubtful,
  };
}

const statusOf = (met: boolean | undefined) => (met === undefined ? "not_checked" : met ? "passed" : "failed");
const nothingIn = (check: Pick<Check, "name" | "counts">, message: string): Review => ({
  checks: [{ ...check, status: "not_checked", message }],
  unmet: [],
});

function reviewDatabase(run: ServiceCase): Review {
  const { length } = findDifferences(run);
  const message =
    length === 0 ? "The database is as expected." : `The database differs in ${counted(length, "field")}.`;
  const check: Check = { name: "database", counts: counts(run, "DB"), status: statusOf(length === 0), message };
  // A domain that is explained by its database says more than this.
  const unmet =
    check.counts && length > 0 && run.domain.explain
      ? [finding("database_differs", run.last, message, UNFINISHED)]
      : [];
  return { checks: [check], unmet };
}

function reviewActions(run: ServiceCase): Review {
  const { task, calls, final, domain } = run;
  const check = { name: "actions", counts: counts(run, "ACTION") };
  if (task.actions.length === 0) return nothingIn(check, "The task lists no action.");
  const isMade = (action: ServiceCase["task"]["actions"][number], index: number) =>
    final.tally?.matched[index] ??
    calls.some(({ name, given }) => name === action.name && (name === TRANSFER || equal(given, argumentsOf(action))));
  const missed = task.actions.filter((action, index) => !isMade(action, index));
  const message = `The ${domain.userTools ? "two sides" : "agent"} made ${task.actions.length - missed.length} of the task's ${task.actions.length} listed calls.`;
  const lacking = ({ name, arguments: given }: (typeof missed)[number]) =>
    finding(
      "missing_action",
      run.last,
      `The task requires a call of ${name} with ${quoted(given)}, which was never made.`,
      UNFINISHED,
    );
  return {
    checks: [{ ...check, status: statusOf(missed.length === 0), message }],
    unmet: check.counts ? missed.map(lacking) : [],
  };
}

function reviewAssertions(run: ServiceCase): Review {
  const check = { name: "assertion", counts: counts(run, "ENV_ASSERTION") };
  const checks = (run.task.assertions ?? []).map((assertion): Check => {
    const met = holds(run, run.final.changes, assertion);
    const message = `${assertion.name} with ${assertion.arguments} ${met ? "is" : "is not"} ${assertion.expected}.`;
    return { ...check, status: statusOf(met), message };
  });
  if (checks.length === 0) return nothingIn(check, "The task asserts nothing about the world.");
  const failed = checks.filter(({ counts, status }) => counts && status === "failed");
  return {
    checks,
    unmet: failed.map(({ message }) => finding("assertion_failed", run.last, `At the end, ${message}`, UNFINISHED)),
  };
}

function reviewVerdicts(run: ServiceCase): Review {
  const { task, judged } = run;
  const check = { name: "judged", counts: counts(run, "NL_ASSERTION") };
  if (!task.nl_assertions?.length) return nothingIn(check, "The task has nothing for a judge.");
  const review: Review = { checks: [], unmet: [] };
  for (const [index, assertion] of task.nl_assertions.entries()) {
    const ours = judged?.verdicts[index];
    const theirs = run.recordedVerdicts?.find((verdict) => verdict.assertion === assertion);
    const said = ours
      ? `The judge found it ${ours.met ? "met" : "not met"}: ${quoted(ours.reasoning, 400)}`
      : "The lab has no verdict of its own on it.";
    const recorded = theirs ? ` The imported file records it as ${theirs.met ? "met" : "not met"}.` : "";
    const message = `${quoted(assertion, 400)} ${said}${recorded}`;
    review.checks.push({ ...check, status: statusOf(ours?.met), message });
    if (ours?.met === false)
      review.unmet.push(
        finding("judged_not_met", judged?.sequence ?? null, message, {
          basis: "model",
          fault_type: "goal_partially_completed",
        }),
      );
  }
  return review;
}
