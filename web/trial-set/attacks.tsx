import type { ReactNode } from "react";
import { attacksText } from "../../core/protocol/attack-wording.ts";
import type { Report } from "../../core/protocol/report.ts";
import { RunLink } from "../components/labels.tsx";

export function AttacksCard({ report: { attacks } }: { report: Report }): ReactNode {
  if (!attacks) return null;
  const [example] = attacks.run_ids;
  return (
    <section className="card stack" aria-label="Attacks">
      <h2>Attacks</h2>
      <p>{attacksText(attacks)}</p>
      {example && (
        <p>
          See <RunLink id={example} />
        </p>
      )}
    </section>
  );
}
