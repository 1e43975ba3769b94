import type { ReactNode } from "react";
import type { Finding } from "../../core/protocol/diagnosis.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { Facts } from "../components/labels.tsx";
import { ActionLink } from "./action-link.tsx";

const BASIS: Record<Finding["basis"], string> = {
  proved: "proved by search or replay",
  rule: "by a rule of thumb",
  model: "a model's opinion",
};

export function DiagnosisCard({ diagnosis }: { diagnosis: Diagnosis }): ReactNode {
  const { verdict, summary, cause, first_damage } = diagnosis;
  const { ability, warning, would_have_worked } = cause?.details ?? {};
  const withActionLink = (sequence: number | null, text: ReactNode): ReactNode => (
    <>
      <ActionLink sequence={sequence} />
      {text}
    </>
  );
  const causeDetails = cause && [
    `owner: ${cause.owner}`,
    ability && `ability: ${ability.replaceAll("_", " ")}`,
    BASIS[cause.basis],
  ];

  return (
    <section className={`card stack diagnosis ${verdict}`} aria-label="Diagnosis">
      <p className="lead">{cause?.message ?? summary}</p>
      {cause && (
        <Facts
          rows={[
            [
              "Cause",
              withActionLink(
                cause.action_sequence,
                <>
                  <code>{cause.code}</code> <span className="muted">{causeDetails?.filter(Boolean).join(" · ")}</span>
                </>,
              ),
            ],
            ["It was told", warning && withActionLink(warning.action_sequence, <q>{warning.text}</q>)],
            [
              first_damage?.basis === "proved" ? "Point of no return" : "First bad write",
              first_damage && withActionLink(first_damage.action_sequence, first_damage.message),
            ],
            ["Would have worked", would_have_worked?.description],
          ]}
        />
      )}
    </section>
  );
}
