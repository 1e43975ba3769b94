import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { ReportFile } from "../../core/protocol/report-file.ts";
import { fixIn, runPath, trialSetPath } from "../../core/protocol/site-paths.ts";
import type { EvidenceExport } from "../../sdk/wire.ts";
import { Loaded } from "../components/loaded.tsx";
import { saveJson } from "../components/save-json.ts";
import { FailureSteps } from "../run/failure-steps.tsx";
import { RunReview } from "../run/review.tsx";
import { checkSeal } from "../run/seal.tsx";
import { unpack } from "./unpack.ts";

/** A run is unpacked only when it is opened, so a report of many runs opens as fast as one of few. */
export function RunPage({ id, file }: { id: string; file: ReportFile }): ReactNode {
  const [path, search = ""] = useLocation()[0].split("?");
  const [action, fix] = [Number(path?.split("/actions/")[1]) || null, fixIn(search)];
  const query = useQuery({ queryKey: ["run", id], queryFn: async () => checkSeal(await unpack<EvidenceExport>(id)) });
  // The timeline's rows are plain links, which would leave the file in a new tab if they had no "#".
  const pathTo = (sequence: number) => `#${runPath(id, sequence, fix)}`;
  const stepsIn = (setId: string | null) => {
    const set = file.sets.find(({ trial_set }) => trial_set.id === setId);
    const hasPage = (runId: string) => file.run_ids.includes(runId);
    return set && <FailureSteps report={set.report} setId={set.trial_set.id} runId={id} fix={fix} hasPage={hasPage} />;
  };
  return (
    <Loaded query={query}>
      {(checked) => (
        <RunReview {...checked} action={action} pathTo={pathTo} steps={stepsIn(checked.evidence.run.trial_set_id)}>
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
