import { isDeepStrictEqual } from "node:util";
import { decideCause } from "../../core/diagnosis/decide.ts";
import { diagnose, ENGINE_VERSION } from "../../core/diagnosis/diagnose.ts";
import type { Scenario } from "../../core/episode/scenario.ts";
import { Diagnosis, type Finding } from "../../core/protocol/diagnosis.ts";
import type { Evidence } from "../../core/protocol/evidence.ts";
import { isJsonObject, type JsonObject } from "../../core/protocol/json.ts";
import { clipped } from "../../core/protocol/wording.ts";

export interface DiagnosisCheck {
  /** It is `verified` only if every part of the diagnosis was recomputed. */
  status: "verified" | "differs" | "unchecked";
  reason: string;
}

const MAX_SHOWN_CHARS = 200;

export function unchecked(reason: string): DiagnosisCheck {
  return { status: "unchecked", reason };
}

/**
 * Compares the diagnosis in an exported file with the one that its trace gives. What a person, a model or a bisection
 * added does not follow from the trace, so it is named as unchecked, and the rest is still compared.
 */
export function checkDiagnosis(inFile: unknown, { run, trace }: Evidence, scenario: Scenario): DiagnosisCheck {
  if (inFile === undefined || inFile === null) return unchecked("The file holds none.");
  if (!isJsonObject(inFile) || inFile.engine_version !== ENGINE_VERSION) {
    const version = clipped(String(JSON.stringify(Object(inFile).engine_version ?? null)), MAX_SHOWN_CHARS);
    return unchecked(`Its engine version is ${version}, and this release has "${ENGINE_VERSION}".`);
  }
  const issue = Diagnosis.safeParse(inFile).error?.issues[0];
  if (issue) return { status: "differs", reason: `It is damaged at ${issue.path.join(".")}.` };

  // zod's copy would lack the fields that a scenario adds.
  const claimed = inFile as Diagnosis;
  const judged = (run.deterministic_inputs.rules ?? []).filter(({ judge }) => judge).map(({ code }) => code);
  const recomputed: Diagnosis = JSON.parse(
    JSON.stringify(decideCause(diagnose(run, trace, scenario), { readings: [] })),
  );
  const [theirs, ours] = [rulesPart(claimed, claimed, judged), rulesPart(recomputed, claimed, judged)];
  const fields = Object.keys({ ...ours, ...theirs }).filter((field) => !isDeepStrictEqual(theirs[field], ours[field]));
  if (fields.length > 0) {
    const reason = `The trace does not give the file's ${clipped(fields.join(", "), MAX_SHOWN_CHARS)}. It gives: ${recomputed.summary}`;
    return { status: "differs", reason };
  }

  const byModel = claimed.findings.some(({ basis, code }) => basis === "model" && !judged.includes(code));
  const added = [
    isReviewed(claimed) && "the choice of the cause",
    claimed.label && "a person's label",
    (byModel || Boolean(claimed.readings?.length)) && "a model's reading",
    claimed.bisection && "a bisection",
    judged.length > 0 && "the judged rules",
  ].filter((part) => typeof part === "string");
  return added.length > 0
    ? unchecked(
        `The rules' part is as recomputed. A trace cannot confirm ${new Intl.ListFormat("en-GB").format(added)}.`,
      )
    : { status: "verified", reason: `Engine ${ENGINE_VERSION} gives the same from the trace.` };
}

function isReviewed({ label, readings = [], bisection }: Diagnosis): boolean {
  return label !== undefined || readings.length > 0 || bisection !== undefined;
}

/** Leaves out of a diagnosis whatever the reviews in the file's own diagnosis may have added or changed. */
function rulesPart(diagnosis: Diagnosis, claimed: Diagnosis, judged: string[]): JsonObject {
  const placeOf = ({ code, action_sequence }: Finding) => `${code} ${action_sequence}`;
  const bisected = new Set(claimed.findings.filter(({ details }) => details.bisected).map(placeOf));
  const isByRules = (finding: Finding) =>
    finding.basis !== "model" &&
    !(claimed.label && finding.details.labelled) &&
    !(claimed.bisection && bisected.has(placeOf(finding)));
  const compared = {
    ...diagnosis,
    findings: diagnosis.findings.filter(isByRules),
    checks: diagnosis.checks?.filter(({ rule, name }) => !(rule && judged.includes(name))),
  };
  if (!isReviewed(claimed)) return compared;
  const { label, readings, bisection, cause, summary, decided_by, candidates, rules_candidates, ...rest } = compared;
  return { ...rest, candidates: rules_candidates ?? candidates };
}
