/** The identifiers that clients and stored traces rely on. A released one never changes its meaning. */
export const VERSIONS = {
  protocol: "tavernbench.behavior/v1",
  scenario: "tavernbench-scenario/v1",
  run: "tavernbench-research-run/v1",
  traceEntry: "tavernbench-trace-entry/v1",
  observation: "tavernbench-observation/v1",
  outcome: "tavernbench-outcome/v1",
  failure: "tavernbench-failure/v1",
  evidence: "tavernbench-evidence-export/v1",
  canonicalJson: "tavernbench-canonical-json/v1",
  diagnosis: "tavernbench-diagnosis/v1",
  study: "tavernbench-study/v1",
} as const;
