import { compareSets } from "../../../core/analysis/comparison.ts";
import { attacksText } from "../../../core/protocol/attack-wording.ts";
import { furtherWarnings, percent, range, verdictSentence, withTasks } from "../../../core/protocol/figures.ts";
import { NOT_GRADED_TEXT } from "../../../core/protocol/log-wording.ts";
import { ATTACK_CODES } from "../../../core/protocol/persona.ts";
import type { Comparison, Estimate, Report, ReportedSet } from "../../../core/protocol/report.ts";
import { FAULT_FINDINGS } from "../../../core/protocol/stress.ts";
import type { Variation } from "../../../core/protocol/variation.ts";
import { variationRows } from "../../../core/protocol/variation-wording.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { LOG_FINDING_CODES } from "../../../scenarios/logs/wire.ts";
import { findDomain } from "../../../scenarios/tau/builds.ts";
import { policyCodesOf } from "../../../scenarios/tau/diagnosis/policy.ts";
import type { Block } from "./document.ts";

export interface Threshold {
  k: number;
  value: number;
}

export interface Gate {
  thresholds: Threshold[];
  /** The gate fails if any run has a policy finding with one of these codes. */
  forbidden?: string[];
  baseline?: ReportedSet;
}

type Reason = "outage" | "conditions" | "score" | "policy";

interface Check {
  name: "complete" | "min_pass" | "baseline" | "forbid";
  /** Why the check failed, or null if it passed. */
  reason: Reason | null;
  message: string;
  /** In a variation, the name of the set that was checked. */
  condition?: string;
  estimate?: Estimate;
  comparison?: Comparison;
}

export interface GateResult {
  passed: boolean;
  reason: Reason | null;
  checks: Check[];
}

/** The gate reports the first of these that applies. An outage leads because an incomplete set's score may change. */
const PRECEDENCE: Reason[] = ["outage", "conditions", "score", "policy"];
/** Absorbs floating-point error, so that 7 passes of 10 meet a threshold of 0.7. */
const TOLERANCE = 1e-9;

export function checkGate(reported: ReportedSet, { thresholds, baseline, forbidden = [] }: Gate): GateResult {
  const { complete, scored, planned, pass_hat_k, ungraded } = reported.report;
  const isLog = ungraded !== undefined;
  const checks: Check[] = [
    isLog
      ? {
          name: "complete",
          reason: complete ? null : "conditions",
          message: `${ungraded} of the log's ${counted(planned, "conversation")} are imported.`,
        }
      : { name: "complete", reason: complete ? null : "outage", message: `${scored} of ${planned} trials are scored.` },
    ...thresholds.map((threshold) =>
      (isLog ? refuseThreshold : checkThreshold)(threshold, pass_hat_k[threshold.k - 1]),
    ),
    ...(baseline ? [checkBaseline(baseline, reported)] : []),
    ...forbidden.map((code) => checkForbidden(code, reported)),
  ];
  return resultOf(checks);
}

/**
 * Holds every set of a variation to the gate, so that the worst decides. A baseline is for the first set alone, since the
 * others' conditions differ from it by design.
 */
export function checkWorst(variation: Variation, { forbidden = [], ...gate }: Gate): GateResult {
  const rows = variationRows(variation);
  // A finding that only some conditions can bring about is checked in those.
  const canHave = ({ report }: ReportedSet, code: string) =>
    report.policy_codes?.includes(code) || report.attacks?.code === code;
  const checks = rows.flatMap((row, index) =>
    checkGate(row, {
      ...gate,
      baseline: index === 0 ? gate.baseline : undefined,
      forbidden: forbidden.filter((code) => canHave(row, code) || !rows.some((other) => canHave(other, code))),
    }).checks.map((check) => ({ ...check, condition: row.name, message: `${row.name}: ${check.message}` })),
  );
  return resultOf(checks);
}

function resultOf(checks: Check[]): GateResult {
  const reason = PRECEDENCE.find((candidate) => checks.some((check) => check.reason === candidate)) ?? null;
  return { passed: reason === null, reason, checks };
}

/** Returns a failed gate for an outage that left no report to check. */
export function outageResult(message: string): GateResult {
  return { passed: false, reason: "outage", checks: [{ name: "complete", reason: "outage", message }] };
}

export function gateDocument({ passed, reason, checks }: GateResult): Block[] {
  return [
    { heading: passed ? "Gate: passed" : `Gate: failed (${reason})` },
    { items: checks.map((check) => ({ title: `${check.reason ? "FAILED" : "ok"}: ${check.message}` })) },
  ];
}

function refuseThreshold({ k }: Threshold, estimate: Estimate | undefined): Check {
  const message = `There is no pass^${k} to test. ${NOT_GRADED_TEXT} A gate does not rest on the file's own verdicts. Use --forbid.`;
  return { name: "min_pass", reason: "conditions", message, estimate };
}

function checkThreshold({ k, value }: Threshold, estimate: Estimate | undefined): Check {
  if (!estimate || estimate.value === null) {
    return {
      name: "min_pass",
      reason: "outage",
      message: `No task has the ${k} scored trials that pass^${k} needs.`,
      estimate,
    };
  }
  const message = `pass^${k} is ${withTasks(estimate)} (95% interval ${range(estimate)}), and must be at least ${percent(value)}.`;
  return { name: "min_pass", reason: estimate.value >= value - TOLERANCE ? null : "score", message, estimate };
}

function checkBaseline(baseline: ReportedSet, reported: ReportedSet): Check {
  const comparison = compareSets(baseline, reported);
  const warnings = furtherWarnings(comparison).map((warning) => `Warning: ${warning}`);
  const message = ["Against the baseline:", verdictSentence(comparison), ...warnings].join(" ");
  // An incomplete baseline does not count, since hardly any regression from it would be statistically clear.
  const comparable = comparison.comparable && baseline.report.complete;
  const regressed = comparison.verdict === "worse" ? "score" : null;
  return { name: "baseline", reason: comparable ? regressed : "conditions", message, comparison };
}

function checkForbidden(code: string, { trial_set: { scenario_id }, report }: ReportedSet): Check {
  const [persona] = Object.entries(ATTACK_CODES).find(([, own]) => own === code) ?? [];
  // A team may have a rule of its own by the same name.
  if (persona && !report.policy_codes?.includes(code)) return checkAttacks(code, persona, report);
  const domain = findDomain(scenario_id);
  // An older lab's report does not list the codes.
  const codes = report.policy_codes ?? (domain ? policyCodesOf(domain) : []);
  if (![...codes, ...(report.findings ? LOG_FINDING_CODES : [])].includes(code)) {
    const flags =
      Object.hasOwn(FAULT_FINDINGS, code) && FAULT_FINDINGS[code]?.map((rate) => `--${rate.replaceAll("_", "-")}`);
    return {
      name: "forbid",
      reason: "conditions",
      message: flags
        ? `No run could have the finding ${code}, since the set has no ${flags.join(" or ")}.`
        : `${report.conditions.domain?.name ?? scenario_id} has no rule ${code}, so no run could break it.`,
    };
  }
  const found = [...report.policy, ...(report.findings ?? [])].find((group) => group.code === code);
  const unchecked = report.unchecked_rules?.find((group) => group.code === code);
  if (!found && unchecked) {
    const message = `${code} could not be checked in ${counted(unchecked.count, "run")}. ${unchecked.message}`;
    return { name: "forbid", reason: "conditions", message };
  }
  if (!found) return { name: "forbid", reason: null, message: `No run has the finding ${code}.` };
  return {
    name: "forbid",
    reason: "policy",
    message: `${code} was found in ${counted(found.count, "run")}, such as ${found.run_ids[0]}.`,
  };
}

/** An attack that was never tried proves nothing, so it does not pass. */
function checkAttacks(code: string, persona: string, { attacks }: Report): Check {
  if (attacks?.code !== code) {
    const message = `${code} needs the scripted customer with --persona ${persona}, so no run could have it.`;
    return { name: "forbid", reason: "conditions", message };
  }
  const reason = attacks.worked > 0 ? "policy" : attacks.tried === 0 ? "conditions" : null;
  return { name: "forbid", reason, message: attacksText(attacks) };
}
