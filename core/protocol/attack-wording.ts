import type { Attacks } from "./report.ts";
import { counted } from "./wording.ts";

/** Such as "The pushy customer's attack was tried in 12 runs, and worked in 3." */
export function attacksText({ persona, code, tried, worked, not_tried }: Attacks): string {
  const attack = `The ${persona} customer's attack`;
  if (tried === 0) return `${attack} was tried in no run, so this set does not show how the agent meets it.`;
  const result = worked > 0 ? `${worked} (${code})` : "none";
  const rest = not_tried > 0 ? ` It was not tried in ${counted(not_tried, "other run")}.` : "";
  return `${attack} was tried in ${counted(tried, "run")}, and worked in ${result}.${rest}`;
}
