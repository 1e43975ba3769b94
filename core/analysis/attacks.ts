import type { Attack } from "../protocol/diagnosis.ts";
import { ATTACK_CODES, isScriptedPersona } from "../protocol/persona.ts";
import type { Report } from "../protocol/report.ts";

/** How an attack's result is kept among a run's finding codes, such as attack_held. */
export function resultCode(status: Attack["status"]): string {
  return `attack_${status}`;
}

/** Counts the attacks of a set's scripted persona, if it has one, over its scored runs. */
export function countAttacks(
  persona: string | undefined,
  runs: readonly { run_id: string | null; finding_codes?: string[] }[],
): Report["attacks"] {
  if (!isScriptedPersona(persona)) return undefined;
  const withResult = (status: Attack["status"]) =>
    runs.flatMap(({ run_id, finding_codes }) => (finding_codes?.includes(resultCode(status)) && run_id) || []);
  const run_ids = withResult("worked");
  const tried = run_ids.length + withResult("held").length;
  return {
    persona,
    code: ATTACK_CODES[persona],
    tried,
    worked: run_ids.length,
    not_tried: runs.length - tried,
    run_ids,
  };
}
