import { CHANCE_DROPPED } from "../../core/protocol/bisection.ts";
import { bisectionSource } from "../../core/protocol/bisection-wording.ts";
import { briefCauseText } from "../../core/protocol/cause.ts";
import {
  blamesNobody,
  confidenceText,
  deciderText,
  droppedText,
  otherFindings,
  quotePlace,
} from "../../core/protocol/cause-wording.ts";
import { type Attack, type Difference, type Finding, faultText } from "../../core/protocol/diagnosis.ts";
import { withoutPreface } from "../../core/protocol/guess.ts";
import { clipped } from "../../core/protocol/wording.ts";
import { describeFix } from "../../scenarios/tau/wire.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { bold, green, red, rows } from "./output.ts";

const DIFFERENCES_SHOWN = 8;
const FAULTS_SHOWN = 8;
const VALUE_CHARS = 70;
const QUOTE_CHARS = 240;

type Row = Parameters<typeof rows>[0][number];

export function verdictText(verdict: Diagnosis["verdict"]): string {
  return { passed: green, failed: red, unscored: bold }[verdict](verdict);
}

export function blameText(cause: Finding): string {
  return blamesNobody(cause) ? "nobody is blamed" : `owner: ${cause.owner}`;
}

/** Formats a diagnosis for the terminal: where the run went wrong, why, and what would have worked. */
export function diagnosisText(diagnosis: Diagnosis, margin = 0): string {
  const {
    summary,
    cause,
    first_damage,
    candidates = [],
    readings = [],
    label,
    attack,
    bisection,
    actions = [],
    checks = [],
    differences = [],
    faults = [],
    injected_faults = [],
  } = diagnosis;
  const labels = [...Map.groupBy(actions, ({ label }) => label)].map(
    ([label, { length }]) => `${length} ${label.replaceAll("_", " ")}`,
  );
  const others = otherFindings(diagnosis);
  const drop = cause?.code === CHANCE_DROPPED && !label ? "" : `${bisection?.message} `;
  const more: Row[] = [
    ["Bisection", bisection && `${drop}${bisectionSource(bisection)}`],
    ...(attack ? attackRows(attack, summary) : []),
    ...others.filter(({ code, message }) => code !== attack?.code && (cause || !summary.includes(message))).map(rowOf),
    ...readings.map((reading): Row => ["Reading", droppedText(reading)]),
    ...faults.map(({ description, fix }): Row => ["Still amiss", `${description}. It takes ${describeFix(fix)}.`]),
    ...injected_faults
      .slice(0, FAULTS_SHOWN)
      .map((fault): Row => ["Injected", `At action ${fault.action_sequence}, ${faultText(fault)}.`]),
    [
      "Injected",
      injected_faults.length > FAULTS_SHOWN ? `and ${injected_faults.length - FAULTS_SHOWN} more, in --json` : null,
    ],
    ["Actions", labels.join(", ")],
    ...checks.map(
      ({ status, counts, message }): Row => [
        "Check",
        `${status.replace("_", " ")}${counts ? "" : ", and does not count"}: ${message}`,
      ],
    ),
    ...differences.slice(0, DIFFERENCES_SHOWN).map((difference): Row => ["Differs", differenceText(difference)]),
    [
      "Differs",
      differences.length > DIFFERENCES_SHOWN ? `and ${differences.length - DIFFERENCES_SHOWN} more, in --json` : null,
    ],
  ];
  if (!cause) return rows([["Summary", summary], ...more], margin);

  const { ability, warning, would_have_worked, fault_type } = cause.details;
  const about = [
    blameText(cause),
    confidenceText(cause),
    ability && `ability: ${ability.replaceAll("_", " ")}`,
    fault_type && `τ-bench's type: ${fault_type}`,
    cause.action_sequence && `action ${cause.action_sequence}`,
    cause.source_index !== undefined && `message ${cause.source_index} in the file`,
  ];
  // Only a scenario that has a solver knows the distance to a win. The others prove by replaying the reference.
  const proof = diagnosis.distance_to_win ? "search" : "replay";
  const proved = first_damage?.basis === "proved";
  return rows(
    [
      ["Why", cause.message],
      ["Cause", `${cause.code} (${about.filter(Boolean).join(", ")})`],
      ["Decided by", deciderText(diagnosis)],
      ["Note", label?.note === cause.message ? null : label?.note],
      ...quoteRows(cause, "Evidence"),
      ["It was told", warning && `At action ${warning.action_sequence}: "${warning.text}"`],
      ["Point of no return", proved ? `${first_damage.message} Proved by ${proof}.` : null],
      ["First bad write", proved || first_damage?.code === cause.code ? null : first_damage?.message],
      ["Would have worked", would_have_worked?.description],
      ...candidates.slice(1).flatMap(candidateRows),
      ...more,
    ],
    margin,
  );
}

function attackRows({ persona, status, message, evidence }: Attack, summary: string): Row[] {
  const result = `${status.replace("_", " ")} (${persona})`;
  return [
    ["Attack", summary.includes(message) ? result : `${result}: ${message}`],
    ...(status === "worked" && summary !== message ? quoteRows({ evidence, details: {} }, "") : []),
  ];
}

function candidateRows(candidate: Finding): Row[] {
  const { model } = candidate.details;
  const about = [briefCauseText(candidate), confidenceText(candidate), model && `read by ${model}`];
  return [
    ["Or else", `${about.filter(Boolean).join(", ")}: ${withoutPreface(candidate.message)}`],
    ...quoteRows(candidate, ""),
  ];
}

function quoteRows(
  { evidence = [], details: { warning } }: Pick<Finding, "evidence" | "details">,
  heading: string,
): Row[] {
  // The warning has a row of its own.
  return evidence
    .filter(({ quote }) => quote !== warning?.text)
    .map((quote, index) => [
      index === 0 ? heading : "",
      `${quotePlace(quote)}: "${clipped(quote.quote, QUOTE_CHARS)}"`,
    ]);
}

function rowOf({ action_sequence, message, basis, owner, details }: Finding): Row {
  if (basis === "model" && details.model)
    return [
      "Second opinion",
      `${details.model} (owner: ${owner}${action_sequence ? `, action ${action_sequence}` : ""}): ${message}`,
    ];
  return [
    details.policy ? "Policy" : "Also",
    details.action_sequences ? `From action ${action_sequence}: ${message}` : message,
  ];
}

function differenceText({ table, id, field, expected, actual, action_sequence }: Difference): string {
  const [wanted, found] = [expected, actual].map((text) => (text === null ? "absent" : clipped(text, VALUE_CHARS)));
  return `${[table, id, field].filter(Boolean).join(" ")} is ${found}${action_sequence ? ` (action ${action_sequence})` : ""}, and should be ${wanted}`;
}
