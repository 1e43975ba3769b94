/** Where the site shows a run, at one of its actions if that is given. With `fix`, the page steps through that fix's runs. */
export function runPath(runId: string, actionSequence?: number | null, fix?: number | null): string {
  return `/runs/${runId}${actionSequence ? `/actions/${actionSequence}` : ""}${fix ? `?fix=${fix}` : ""}`;
}

/** Reads the fix's number back from the query of a `runPath`. */
export function fixIn(query: string): number | null {
  return Number(new URLSearchParams(query).get("fix")) || null;
}

export function trialSetPath(trialSetId: string): string {
  return `/trial-sets/${trialSetId}`;
}

export function diffPath(runId: string, otherId: string): string {
  return `${runPath(runId)}/diff/${otherId}`;
}

export function comparisonPath(trialSetId: string, otherId: string): string {
  return `${trialSetPath(trialSetId)}/compare/${otherId}`;
}

/** Where the site lists the runs that match these filters. */
export function runsPath(filters: Record<string, string>): string {
  return `/runs?${new URLSearchParams(filters)}`;
}

export function variationPath(trialSetId: string): string {
  return `${trialSetPath(trialSetId)}/variation`;
}
