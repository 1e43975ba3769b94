import type { Comparison, ReportedSet } from "./report.ts";
import type { VariedComparison } from "./variation.ts";

/** Where the template of an HTML report takes its data. */
export const DATA_MARKER = "<!-- data -->";
/** The id of the element that holds the `ReportFile`. Each run's evidence is in an element that has the run's id. */
export const CONTENTS_ID = "contents";
/** The most that the runs in one report may take up, which keeps the file small enough to send. */
export const MAX_RUNS_MB = 15;

/** What an HTML report is about. The comparisons are of the later sets with the first. */
export interface ReportSubject {
  sets: ReportedSet[];
  /** Present for `compare`. */
  comparison?: Comparison;
  /** Present for sets that were varied together. */
  comparisons?: VariedComparison[];
  gate?: { passed: boolean; checks: { reason: string | null; message: string }[] } | null;
}

/** An HTML report's contents. The file carries the code that reads them, so they need no version. */
export interface ReportFile extends ReportSubject {
  made_at: string;
  release: string;
  /** The plain words for each code of a cause or a finding. */
  code_titles: [code: string, title: string][];
  /** The runs that have a page. */
  run_ids: string[];
  /** The runs that should have had a page, by why they have none. */
  left_out: Record<Omission, string[]>;
}

export type Omission = "too_large" | "unverified" | "holds_secret";

const OMISSIONS: Record<Omission, string> = {
  too_large: `A report holds at most ${MAX_RUNS_MB} MB of runs`,
  unverified: "A run's seal must hold",
  holds_secret: "A report may not hold a key, a token or a sign-in link",
};

export function omissionSentences({ left_out }: Pick<ReportFile, "left_out">): string[] {
  return Object.entries(OMISSIONS).flatMap(([omission, rule]) => {
    const { length } = left_out[omission as Omission];
    if (length === 0) return [];
    return `${rule}, so ${length === 1 ? "1 run has" : `${length} runs have`} no page. The figures count every run.`;
  });
}
