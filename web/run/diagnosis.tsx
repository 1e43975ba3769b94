import type { ReactNode } from "react";
import { deciderText } from "../../core/protocol/cause-wording.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { Facts } from "../components/labels.tsx";
import { ActionLink } from "./action-link.tsx";
import { CauseLine, OtherCandidates } from "./candidates.tsx";
import { Quotes } from "./quotes.tsx";
import { UncheckedNotice } from "./unchecked.tsx";

/** `children` are the controls for labelling, where the run can be labelled. */
export function DiagnosisCard({ diagnosis, children }: { diagnosis: Diagnosis; children?: ReactNode }): ReactNode {
  const { verdict, summary, cause, first_damage, candidates = [], label } = diagnosis;
  const { warning, would_have_worked } = cause?.details ?? {};
  // The warning has a row of its own.
  const evidence = (cause?.evidence ?? []).filter(({ quote }) => quote !== warning?.text);
  const withActionLink = (sequence: number | null, text: ReactNode): ReactNode => (
    <>
      <ActionLink sequence={sequence} />
      {text}
    </>
  );

  return (
    <section className={`card stack diagnosis ${verdict}`} aria-label="Diagnosis">
      <UncheckedNotice />
      <p className="lead">{cause?.message ?? summary}</p>
      {cause && (
        <Facts
          rows={[
            ["Cause", <CauseLine key="cause" finding={cause} />],
            ["Decided by", deciderText(diagnosis)],
            ["Note", label?.note !== cause.message && label?.note],
            ["Evidence", evidence.length > 0 && <Quotes key="quotes" quotes={evidence} />],
            ["It was told", warning && withActionLink(warning.action_sequence, <q>{warning.text}</q>)],
            [
              first_damage?.basis === "proved" ? "Point of no return" : "First bad write",
              first_damage && withActionLink(first_damage.action_sequence, first_damage.message),
            ],
            ["Would have worked", would_have_worked?.description],
            [
              "Other candidates",
              candidates.length > 1 && <OtherCandidates key="others" candidates={candidates.slice(1)} />,
            ],
          ]}
        />
      )}
      {children}
    </section>
  );
}
