const KIB = 1024;
const MINUTE_MS = 60_000;

export const RETENTION_DAYS = 45;

/** Every limit that a client can meet. Characters are Unicode code points. */
export const LIMITS = {
  bodyBytes: 256 * KIB,
  /** One message, or one set of tool arguments. */
  messageBytes: 32 * KIB,
  jsonDepth: 64,
  noteChars: 4000,
  labelChars: 200,
  taskIdChars: 500,
  tools: 32,
  settings: 32,
  actions: 1000,
  annotations: 200,
  notes: 200,
  /** Of different models, on one run. */
  opinions: 20,
  traceBytes: 16 * KIB * KIB,
  /** Of a run's state, or a trial set's task ids. Each shares a row of 2 MB with other things. */
  rowBytes: 512 * KIB,
  /** Of one task, in a trial set. */
  trials: 1000,
  /** Tasks times trials, in a trial set. */
  slots: 10_000,
  policyChars: 100_000,
  /** A data set is uploaded as ASCII JSON, in parts. */
  datasetPartChars: 100_000,
  datasetParts: 160,
  /** In an account's study. */
  participants: 200,
  pageSize: 100,
  idleMs: 30 * MINUTE_MS,
  retentionMs: RETENTION_DAYS * 24 * 60 * MINUTE_MS,
} as const;
