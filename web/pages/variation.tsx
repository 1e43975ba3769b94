import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { lab, REPORT_REFRESH_MS } from "../api.ts";
import { PageTitle } from "../components/labels.tsx";
import { Loaded } from "../components/loaded.tsx";
import { VariationCard } from "../trial-set/variation.tsx";

export function VariationPage({ id }: { id: string }): ReactNode {
  const query = useQuery({
    queryKey: ["variation", id],
    queryFn: () => lab.getVariation(id),
    refetchInterval: ({ state }) =>
      Boolean(state.data?.sets.some(({ report }) => !report.complete)) && REPORT_REFRESH_MS,
  });
  return (
    <div className="stack">
      <PageTitle>Conditions, side by side</PageTitle>
      <h1>Conditions, side by side</h1>
      <Loaded query={query}>{(variation) => <VariationCard variation={variation} />}</Loaded>
    </div>
  );
}
