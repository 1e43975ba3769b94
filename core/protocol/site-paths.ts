/** Where the site shows a run, at one of its actions if that is given. */
export function runPath(runId: string, actionSequence?: number | null): string {
  return actionSequence ? `/runs/${runId}/actions/${actionSequence}` : `/runs/${runId}`;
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
