import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ReportedSet } from "../../core/protocol/report.ts";
import { fetchCodeTitles } from "../../sdk/code-titles.ts";
import { lab } from "../api.ts";
import { CodeTitles } from "./code-titles.ts";

/** Gives its children the words that the filters use for these sets' codes. Until those come, the codes stand alone. */
export function WithCodeTitles({ sets, children }: { sets: ReportedSet[]; children: ReactNode }): ReactNode {
  const { data: titles = new Map() } = useQuery({
    // A set that is being played gains codes, and only then is the lab asked again.
    queryKey: ["code-titles", sets.map(({ trial_set, report }) => [trial_set.id, codesOf(report)])],
    queryFn: () => fetchCodeTitles(lab, sets),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
  return <CodeTitles value={titles}>{children}</CodeTitles>;
}

function codesOf({ causes, policy, findings = [] }: ReportedSet["report"]): string[] {
  return [...causes, ...policy, ...findings].map(({ code }) => code).sort();
}
