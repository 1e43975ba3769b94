import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { runsPath, variationPath } from "../../core/protocol/site-paths.ts";
import type { TrialSet } from "../../core/protocol/trial-set.ts";
import { clearQueryCache, lab, reportQuery } from "../api.ts";
import { ActionButton } from "../components/controls.tsx";
import { Loaded } from "../components/loaded.tsx";
import { SetOverview } from "../trial-set/overview.tsx";

const INCOMPLETE_REFRESH_MS = 10_000;

export function TrialSetPage({ id }: { id: string }): ReactNode {
  const query = useQuery({
    ...reportQuery(id),
    refetchInterval: ({ state }) => state.data?.report.complete === false && INCOMPLETE_REFRESH_MS,
  });
  return (
    <Loaded query={query}>
      {(reported) => (
        <SetOverview {...reported}>
          <SetButtons trial_set={reported.trial_set} />
        </SetOverview>
      )}
    </Loaded>
  );
}

function SetButtons({ trial_set }: { trial_set: TrialSet }): ReactNode {
  const [, navigate] = useLocation();
  const { id } = trial_set;
  const leave = () => {
    navigate("/trial-sets", { replace: true });
    clearQueryCache();
  };
  return (
    <>
      <Link href={runsPath({ trial_set_id: id })} className="button">
        All its runs
      </Link>
      {trial_set.variation && (
        <Link href={variationPath(id)} className="button">
          All {trial_set.variation.size} conditions
        </Link>
      )}
      <Link href={`/trial-sets?compare=${id}`} className="button">
        Compare
      </Link>
      <ActionButton
        question="Delete this set for good, with its runs and their forks?"
        act={() => lab.deleteTrialSet(id)}
        onDone={leave}
      >
        Delete
      </ActionButton>
    </>
  );
}
