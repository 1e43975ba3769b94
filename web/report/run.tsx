import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useRoute } from "wouter";
import { runPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import type { EvidenceExport } from "../../sdk/wire.ts";
import { Loaded } from "../components/loaded.tsx";
import { saveJson } from "../components/save-json.ts";
import { RunReview } from "../run/review.tsx";
import { checkSeal } from "../run/seal.tsx";
import { unpack } from "./unpack.ts";

/** A run is unpacked only when it is opened, so a report of many runs opens as fast as one of few. */
export function RunPage({ id }: { id: string }): ReactNode {
  const [, params] = useRoute("/runs/:id/actions/:action");
  const query = useQuery({ queryKey: ["run", id], queryFn: async () => checkSeal(await unpack<EvidenceExport>(id)) });
  // The timeline's rows are plain links, which would leave the file in a new tab if they had no "#".
  const pathTo = (sequence: number) => `#${runPath(id, sequence)}`;
  return (
    <Loaded query={query}>
      {(checked) => (
        <RunReview {...checked} action={params && Number(params.action)} pathTo={pathTo}>
          <Link href={trialSetPath(String(checked.evidence.run.trial_set_id))} className="button">
            Its trial set
          </Link>
          <button type="button" onClick={() => saveJson(`${id}.json`, checked.evidence)}>
            Export
          </button>
        </RunReview>
      )}
    </Loaded>
  );
}
