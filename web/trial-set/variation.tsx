import type { ReactNode } from "react";
import { Link } from "wouter";
import { runPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import type { Variation } from "../../core/protocol/variation.ts";
import {
  newGroups,
  type VariationRow,
  variationColumns,
  variationNotes,
  variationRows,
} from "../../core/protocol/variation-wording.ts";
import { Table } from "../components/table.tsx";

export function VariationCard({ variation }: { variation: Variation }): ReactNode {
  if (variation.comparisons.length === 0) return <p>No other set was varied with this one, or the others are gone.</p>;
  return (
    <>
      <Table
        label="Conditions"
        stacks
        rows={variationRows(variation)}
        keyOf={({ trial_set }) => trial_set.id}
        columns={[
          [
            "Condition",
            ({ trial_set, name }) => (
              <Link key="set" href={trialSetPath(trial_set.id)}>
                {name}
              </Link>
            ),
          ],
          ...variationColumns(variation),
          ["New causes and findings", (row) => <NewGroups key="new" row={row} />],
        ]}
      />
      <p>{variationNotes(variation).join(" ")}</p>
    </>
  );
}

function NewGroups({ row }: { row: VariationRow }): ReactNode {
  return newGroups(row).map(({ code, count, run_ids: [runId = ""] }) => (
    <div key={code}>
      {count} × <Link href={runPath(runId)}>{code}</Link>
    </div>
  ));
}
