import { useMemo } from "react";
import { entriesOf } from "../../core/protocol/trace.ts";
import type { EvidenceExport } from "../../sdk/wire.ts";

/** An annotation that the agent made during the run, or a review note from after it. */
export interface Remark {
  id: string;
  label: string;
  note: string;
  action_sequence: number | null;
}

export function useRemarks({ trace, review }: EvidenceExport): Remark[] {
  const notes = review?.notes;
  return useMemo(
    () => [
      ...entriesOf(trace, "annotation").map(({ sequence, payload }) => ({ id: String(sequence), ...payload })),
      ...(notes ?? []),
    ],
    [trace, notes],
  );
}
