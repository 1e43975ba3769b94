import type { Diagnosis, Finding } from "../protocol/diagnosis.ts";
import { resultCode } from "./attacks.ts";

/** The codes by which reports and exports list a run: its breaches of policy, and what else the rules found. */
export function findingCodesOf({ findings, attack }: Pick<Diagnosis, "findings" | "attack">): {
  policyCodes: string[];
  findingCodes: string[];
} {
  const codesWhere = (test: (finding: Finding) => unknown) => [
    ...new Set(findings.filter(test).map(({ code }) => code)),
  ];
  return {
    // A label may hold a copy of an older engine's policy finding.
    policyCodes: codesWhere(({ details }) => details.policy && !details.expected_by_task && !details.labelled),
    findingCodes: [
      ...codesWhere(({ basis, details }) => !details.policy && basis !== "model"),
      ...(attack ? [resultCode(attack.status)] : []),
    ],
  };
}
