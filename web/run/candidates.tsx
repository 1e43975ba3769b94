import type { ReactNode } from "react";
import { blamesNobody, confidenceText } from "../../core/protocol/cause-wording.ts";
import type { Finding } from "../../core/protocol/diagnosis.ts";
import { withoutPreface } from "../../core/protocol/guess.ts";
import { ActionLink } from "./action-link.tsx";
import { Quotes } from "./quotes.tsx";

const BASIS: Record<Finding["basis"], string> = {
  proved: "proved by search or replay",
  rule: "by a rule of thumb",
  model: "a model's opinion",
};

/** A cause's action, code, owner and confidence, on one line. */
export function CauseLine({ finding }: { finding: Finding }): ReactNode {
  const { action_sequence, code, owner, basis, details } = finding;
  const source = basis === "model" && details.model ? `read by ${details.model}` : BASIS[basis];
  const about = blamesNobody(finding)
    ? ["nobody is blamed"]
    : [
        `owner: ${owner}`,
        confidenceText(finding),
        details.ability && `ability: ${details.ability.replaceAll("_", " ")}`,
        !details.labelled && source,
      ];
  return (
    <>
      <ActionLink sequence={action_sequence} />
      <code>{code}</code> <span className="muted">{about.filter(Boolean).join(" · ")}</span>
    </>
  );
}

/** Lists the candidates after the cause. Each opens to show its evidence. */
export function OtherCandidates({ candidates }: { candidates: Finding[] }): ReactNode {
  return (
    <ol className="candidates">
      {candidates.map((finding) => (
        <li key={`${finding.code} ${finding.owner} ${finding.action_sequence}`}>
          <CauseLine finding={finding} />
          {finding.evidence?.length ? (
            <details>
              <summary>{withoutPreface(finding.message)}</summary>
              <Quotes quotes={finding.evidence} />
            </details>
          ) : (
            <p>{withoutPreface(finding.message)}</p>
          )}
        </li>
      ))}
    </ol>
  );
}
