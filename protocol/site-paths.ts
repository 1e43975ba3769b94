/** Where the site shows a run, at one of its actions if that is given. */
export function runPath(runId: string, actionSequence?: number | null): string {
  return actionSequence ? `/runs/${runId}/actions/${actionSequence}` : `/runs/${runId}`;
}

export function trialSetPath(trialSetId: string): string {
  return `/trial-sets/${trialSetId}`;
}
