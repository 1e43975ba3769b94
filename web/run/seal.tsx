import type { ReactNode } from "react";
import type { Evidence, Integrity } from "../../protocol/evidence.ts";
import { ROUTES } from "../../protocol/routes.ts";
import { entriesOf } from "../../protocol/trace.ts";
import { Facts } from "../components/labels.tsx";

const STATUS: Record<Integrity["status"], { label: string; tone: string; meaning: string }> = {
  verified: {
    label: "Seal verified",
    tone: "passed",
    meaning:
      "The lab and this browser each hashed the trace and got its seal. That shows it is unchanged, not who made it.",
  },
  failed: {
    label: "Seal failed",
    tone: "failed",
    meaning: "The stored trace or the run's record no longer matches the seal.",
  },
  active_unsealed: { label: "Not sealed yet", tone: "", meaning: "A trace is sealed when its run ends." },
};

export function SealBadge({ status }: { status: Integrity["status"] }): ReactNode {
  return <span className={`badge ${STATUS[status].tone}`}>{STATUS[status].label}</span>;
}

export function SealCard({ evidence: { run, trace, integrity } }: { evidence: Evidence }): ReactNode {
  const reset = entriesOf(trace, "episode_started")[0]?.payload.reset_proof;
  const cleanup = entriesOf(trace, "episode_cleanup")[0]?.payload.cleanup_proof;
  return (
    <section className="card stack" aria-label="Seal">
      <h2>Seal</h2>
      <p>{STATUS[integrity.status].meaning}</p>
      <Facts
        rows={[
          ["SHA-256", integrity.sealed_sha256 && <code>{integrity.sealed_sha256}</code>],
          ["Entries", trace.length],
          ["Initial state", reset && <code>{reset.initial_state_digest}</code>],
          [
            "Cleanup",
            cleanup &&
              `A fresh world ${cleanup.matches_initial_state ? "still had" : "did not have"} the initial state.`,
          ],
        ]}
      />
      <p>
        <a href={ROUTES.export.path.replace("{id}", run.id)} download>
          Download the evidence
        </a>
        , and check it offline with <code>tavernbench verify</code>.
      </p>
    </section>
  );
}
