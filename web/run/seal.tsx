import type { ReactNode } from "react";
import { findSealFault } from "../../core/protocol/seal.ts";
import { entriesOf } from "../../core/protocol/trace.ts";
import { LOG_SCENARIO } from "../../scenarios/logs/wire.ts";
import type { EvidenceExport } from "../../sdk/wire.ts";
import { Facts } from "../components/labels.tsx";

export type Seal = { status: "verified" | "active_unsealed" } | { status: "failed"; reason: string };

export interface CheckedEvidence {
  evidence: EvidenceExport;
  seal: Seal;
}

/** Verifies the seal in the browser. Neither the lab nor a file is trusted when it claims that the seal holds. */
export function checkSeal(evidence: EvidenceExport): CheckedEvidence {
  const { run, trace, integrity } = evidence;
  const unsealed =
    [run.status, run.outcome.status].every((status) => status === "active") &&
    integrity.status === "active_unsealed" &&
    integrity.sealed_sha256 === null &&
    entriesOf(trace, "episode_cleanup").length === 0;
  if (unsealed) return { evidence, seal: { status: "active_unsealed" } };
  const reason = trace.length === 0 ? "the stored trace cannot be read" : findSealFault(evidence);
  return { evidence, seal: reason ? { status: "failed", reason } : { status: "verified" } };
}

const STATUS: Record<Seal["status"], { label: string; tone: string; meaning: string }> = {
  verified: {
    label: "Seal verified",
    tone: "passed",
    meaning: "This browser hashed the trace and got its seal. That shows it is unchanged, not who made it.",
  },
  failed: {
    label: "Seal failed",
    tone: "failed",
    meaning: "The trace or the run's record no longer matches the seal.",
  },
  active_unsealed: { label: "Not sealed yet", tone: "", meaning: "A trace is sealed when its run ends." },
};

export function SealBadge({ seal: { status } }: { seal: Seal }): ReactNode {
  return <span className={`badge ${STATUS[status].tone}`}>{STATUS[status].label}</span>;
}

export function SealCard({ evidence: { run, trace, integrity }, seal }: CheckedEvidence): ReactNode {
  // A log has no world for the proofs to be about.
  const proofs = run.scenario.id === LOG_SCENARIO ? [] : trace;
  const reset = entriesOf(proofs, "episode_started")[0]?.payload.reset_proof;
  const cleanup = entriesOf(proofs, "episode_cleanup")[0]?.payload.cleanup_proof;
  return (
    <section className="card stack" aria-label="Seal">
      <h2>Seal</h2>
      <p>{STATUS[seal.status].meaning}</p>
      <Facts
        rows={[
          ["SHA-256", integrity.sealed_sha256 && <code>{integrity.sealed_sha256}</code>],
          ["Entries", trace.length],
          [
            "Reset",
            reset && (
              <>
                It began in a world of its own, with the digest <code>{reset.initial_state_digest}</code>
              </>
            ),
          ],
          [
            "Cleanup",
            cleanup &&
              `At the end, a fresh world ${cleanup.matches_initial_state ? "still had" : "did not have"} that digest.`,
          ],
        ]}
      />
      <p className="muted">
        The diagnosis and the notes are outside the seal. <code>tavernbench verify</code> also replays an exported file,
        and recomputes its diagnosis.
      </p>
    </section>
  );
}
