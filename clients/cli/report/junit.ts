import XmlBuilder from "fast-xml-builder";
import { DECIDERS } from "../../../core/protocol/cause-wording.ts";
import { capsText, namesOf, verdictSentence, withRange } from "../../../core/protocol/figures.ts";
import { NOT_GRADED_TEXT } from "../../../core/protocol/log-wording.ts";
import { NOT_GRADED } from "../../../core/protocol/outcome.ts";
import type { Comparison, ReportedSet, TrialResult } from "../../../core/protocol/report.ts";
import { setNames } from "../../../core/protocol/set-names.ts";
import type { VariedComparison } from "../../../core/protocol/variation.ts";
import { printable } from "../output.ts";
import { conditionsText } from "./conditions.ts";
import { comparedFields } from "./csv.ts";
import type { GateResult } from "./gate.ts";

interface Case {
  classname: string;
  name: string;
  time?: number;
  problem?: { kind: "failure" | "error" | "skipped"; type: string; message: string };
}

interface Suite {
  name: string;
  properties: Record<string, string>;
  cases: Case[];
}

/** Writes one test case for each trial. An agent's failure is a `failure`, an outage is an `error`, and a log's run is `skipped`. */
export function setsJunit(sets: ReportedSet[], gate?: GateResult | null, comparisons: VariedComparison[] = []): string {
  const names = setNames(sets.map(({ trial_set }) => trial_set));
  const suites = sets.map(({ trial_set, report }, index) => ({
    name: String(names.get(trial_set.id)),
    properties: {
      trial_set_id: trial_set.id,
      conditions: conditionsText(report.conditions),
      "pass^1": withRange(report.pass_hat_k[0]),
      [`pass^${trial_set.trials}`]: withRange(report.pass_hat_k.at(-1)),
      ...(report.recorded_pass_hat_k && {
        "the file's pass^1": withRange(report.recorded_pass_hat_k[0]),
        [`the file's pass^${trial_set.trials}`]: withRange(report.recorded_pass_hat_k.at(-1)),
      }),
      ...(capsText({ trial_set, report }) && { caps: capsText({ trial_set, report }) }),
      ...comparisonProperties(comparisons[index - 1]),
    },
    cases: report.tasks.flatMap(({ task_id, trials }) =>
      trials.map((result) => ({
        classname: `${trial_set.scenario_id}.task_${task_id}`,
        name: `trial ${result.trial}`,
        time: result.seconds ?? 0,
        problem: problemOf(result),
      })),
    ),
  }));
  return junit(gate ? [...suites, gateSuite(gate)] : suites);
}

function comparisonProperties(comparison: VariedComparison | undefined): Record<string, string> {
  const fields = Object.entries(comparedFields(comparison)).filter(([, value]) => (value ?? "") !== "");
  return Object.fromEntries(fields.map(([name, value]) => [name, String(value)]));
}

/** The gate gets its own suite, or else a gate that failed on its conditions could leave a file with no failure. */
function gateSuite({ checks }: GateResult): Suite {
  const cases = checks.map(
    ({ name, reason, message, estimate, condition }): Case => ({
      classname: "gate",
      name: `${name}${estimate ? ` ${estimate.k}` : ""}${condition ? ` with ${condition}` : ""}`,
      problem: reason ? { kind: reason === "score" ? "failure" : "error", type: reason, message } : undefined,
    }),
  );
  // A check that passes has no message, so its warnings would otherwise be lost.
  const warnings = checks.flatMap(({ comparison }) => comparison?.warnings ?? []);
  return { name: "gate", properties: warnings.length > 0 ? { warnings: warnings.join(" ") } : {}, cases };
}

export function comparisonJunit(comparison: Comparison): string {
  const { base, other, verdict, conditions_match, comparable = conditions_match, no_verdict, warnings } = comparison;
  const properties = {
    verdict: verdictSentence(comparison),
    ...(warnings.length > 0 && { warnings: warnings.join(" ") }),
    base_conditions: conditionsText(base.conditions),
    other_conditions: conditionsText(other.conditions),
  };
  const worse =
    verdict === "worse" ? ({ kind: "failure", type: verdict, message: properties.verdict } as const) : undefined;
  const problem = comparable
    ? worse
    : ({ kind: "error", type: no_verdict?.reason ?? "conditions", message: warnings.join(" ") } as const);
  return junit([
    {
      name: namesOf(comparison).reverse().join(" against "),
      properties,
      cases: [{ classname: "comparison", name: "no clear regression", problem }],
    },
  ]);
}

function problemOf({
  verdict,
  run_id,
  reason,
  cause,
  cause_action_sequence,
  decided_by,
  recorded_verdict,
}: TrialResult): Case["problem"] {
  if (verdict === "passed") return undefined;
  if (reason === NOT_GRADED) {
    const recorded = recorded_verdict ? ` The file says that it ${recorded_verdict}.` : "";
    return { kind: "skipped", type: reason, message: `${run_id} is from a log. ${NOT_GRADED_TEXT}${recorded}` };
  }
  if (verdict === "unscored")
    return { kind: "error", type: reason ?? verdict, message: `${run_id} is unscored: ${reason}.` };
  if (verdict === null)
    return { kind: "error", type: "missing", message: "This trial has not been played to its end." };
  const where = cause_action_sequence ? ` at action ${cause_action_sequence}` : "";
  const who = decided_by && decided_by !== "rules" ? `, decided by ${DECIDERS[decided_by]}` : "";
  return {
    kind: "failure",
    type: cause ?? verdict,
    message: `${run_id} ended as ${reason}. Cause: ${cause ?? "undiagnosed"}${where}${who}.`,
  };
}

function junit(suites: Suite[]): string {
  const counts = (cases: Case[]) => ({
    tests: cases.length,
    failures: cases.filter(({ problem }) => problem?.kind === "failure").length,
    errors: cases.filter(({ problem }) => problem?.kind === "error").length,
  });
  const skippedIn = (cases: Case[]): Record<string, number> => {
    const skipped = cases.filter(({ problem }) => problem?.kind === "skipped").length;
    return skipped > 0 ? { skipped } : {};
  };
  const testsuite = suites.map(({ name, properties, cases }) => ({
    ...attributes({ name, ...counts(cases), ...skippedIn(cases) }),
    properties: { property: Object.entries(properties).map(([key, value]) => attributes({ name: key, value })) },
    testcase: cases.map(({ problem, ...rest }) => ({
      ...attributes(rest),
      ...(problem && {
        [problem.kind]: attributes({
          ...(problem.kind !== "skipped" && { type: problem.type }),
          message: problem.message,
        }),
      }),
    })),
  }));
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  const testsuites = { ...attributes(counts(suites.flatMap(({ cases }) => cases))), testsuite };
  return builder.build({ "?xml": attributes({ version: "1.0", encoding: "UTF-8" }), testsuites }).trimEnd();
}

/** XML cannot hold most control characters, U+FFFE or U+FFFF, even when they are escaped. */
function attributes(values: Record<string, string | number>): Record<string, string> {
  const legal = (value: string | number) => printable(String(value)).replace(/[\ufffe\uffff]/g, "\ufffd");
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [`@_${name}`, legal(value)]));
}
