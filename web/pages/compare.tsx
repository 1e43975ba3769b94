import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { comparisonPath } from "../../core/protocol/site-paths.ts";
import { lab, REPORT_REFRESH_MS } from "../api.ts";
import { PageTitle } from "../components/labels.tsx";
import { Loaded } from "../components/loaded.tsx";
import { ComparisonCards } from "../trial-set/comparison.tsx";
import { WithCodeTitles } from "../trial-set/with-code-titles.tsx";

export function ComparePage({ id, otherId }: { id: string; otherId: string }): ReactNode {
  const query = useQuery({
    queryKey: ["comparison", id, otherId],
    queryFn: () => Promise.all([lab.compare(id, otherId), lab.getTrialSet(id), lab.getTrialSet(otherId)]),
    refetchInterval: ({ state: { data } }) =>
      Boolean(data && !(data[1].report.complete && data[2].report.complete)) && REPORT_REFRESH_MS,
  });
  return (
    <div className="stack">
      <PageTitle>Two trial sets</PageTitle>
      <header className="heading">
        <h1>Two trial sets</h1>
        <Link href={comparisonPath(otherId, id)} className="button">
          Swap sides
        </Link>
      </header>
      <Loaded query={query}>
        {([comparison, base, other]) => (
          <WithCodeTitles sets={[base, other]}>
            <ComparisonCards comparison={comparison} base={base} other={other} />
          </WithCodeTitles>
        )}
      </Loaded>
    </div>
  );
}
