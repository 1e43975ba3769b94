import type { ReactNode } from "react";
import type { Report } from "../../core/protocol/report.ts";
import { counted } from "../../core/protocol/wording.ts";
import { RunLink } from "../components/labels.tsx";

export function UncheckedRulesCard({ report: { unchecked_rules = [] } }: { report: Report }): ReactNode {
  if (unchecked_rules.length === 0) return null;
  return (
    <section className="card stack" aria-label="Rules that were not checked">
      <h2>Rules that were not checked</h2>
      {unchecked_rules.map(({ code, count, run_ids, message }) => (
        <div key={code}>
          <p>
            <code>{code}</code> in {counted(count, "run")}, such as <RunLink id={String(run_ids[0])} />
          </p>
          <p className="muted">{message}</p>
        </div>
      ))}
    </section>
  );
}
