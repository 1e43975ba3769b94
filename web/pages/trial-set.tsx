import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { LIMITS } from "../../core/protocol/limits.ts";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { runsPath, variationPath } from "../../core/protocol/site-paths.ts";
import { clearQueryCache, lab, refresh, reportQuery } from "../api.ts";
import { isBeingPlayed } from "../commands/set-commands.tsx";
import { ActionButton, Field, Form } from "../components/controls.tsx";
import { Loaded } from "../components/loaded.tsx";
import { SetOverview } from "../trial-set/overview.tsx";
import { WithCodeTitles } from "../trial-set/with-code-titles.tsx";

export function TrialSetPage({ id }: { id: string }): ReactNode {
  const query = useQuery(reportQuery(id));
  return (
    <Loaded query={query}>
      {(reported) => (
        <WithCodeTitles sets={[reported]}>
          <SetOverview {...reported}>
            <SetButtons {...reported} />
          </SetOverview>
        </WithCodeTitles>
      )}
    </Loaded>
  );
}

function SetButtons({ trial_set, report }: ReportedSet): ReactNode {
  const [, navigate] = useLocation();
  const { id } = trial_set;
  const [isRenaming, setRenaming] = useState(false);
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
      <button type="button" aria-expanded={isRenaming} onClick={() => setRenaming(!isRenaming)}>
        Rename
      </button>
      <ActionButton
        question={`Delete this set for good, with its runs and their forks?${isBeingPlayed(report) ? " It is being played. Its runner will stop, and nothing that was played is kept." : ""}`}
        act={() => lab.deleteTrialSet(id)}
        onDone={leave}
      >
        Delete
      </ActionButton>
      {isRenaming && (
        <Form
          action="Save name"
          className="inline"
          send={(field) => lab.renameTrialSet(id, field("label"))}
          onDone={() => refresh("trial-set")().then(() => setRenaming(false))}
        >
          <Field label="Name" name="label" defaultValue={trial_set.label} maxLength={LIMITS.labelChars} autoFocus />
        </Form>
      )}
    </>
  );
}
