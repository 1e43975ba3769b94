import type { Diagnosis } from "../../protocol/diagnosis.ts";
import { bold, green, red, rows } from "./output.ts";

export function verdictText(verdict: Diagnosis["verdict"]): string {
  return { passed: green, failed: red, unscored: bold }[verdict](verdict);
}

/** Where it went wrong, why, and what would have worked. */
export function diagnosisText(diagnosis: Diagnosis, margin = 0): string {
  const { summary, cause, first_damage, findings, actions = [] } = diagnosis;
  const labels = [...Map.groupBy(actions, ({ label }) => label)].map(
    ([label, { length }]) => `${length} ${label.replaceAll("_", " ")}`,
  );
  const others = findings.filter(({ code }) => code !== cause?.code && code !== first_damage?.code);
  const more: [string, string][] = [
    ...others.map(({ action_sequence, message, details }): [string, string] => [
      "Also",
      details.action_sequences ? `From action ${action_sequence}: ${message}` : message,
    ]),
    ["Actions", labels.join(", ")],
  ];
  if (!cause) return rows([["Summary", summary], ...more.slice(others.length > 0 ? 1 : 0)], margin);
  const { ability, warning, would_have_worked } = cause.details;
  return rows(
    [
      ["Why", cause.message],
      [
        "Cause",
        `${cause.code} (${[`owner: ${cause.owner}`, ability && `ability: ${ability.replaceAll("_", " ")}`].filter(Boolean).join(", ")})`,
      ],
      ["It was told", warning && `At action ${warning.action_sequence}: "${warning.text}"`],
      ["Point of no return", first_damage && `${first_damage.message} Proved by search.`],
      ["Would have worked", would_have_worked?.description],
      ...more,
    ],
    margin,
  );
}
