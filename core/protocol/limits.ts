const KIB = 1024;
const MINUTE_MS = 60_000;

export const RETENTION_DAYS = 45;

/** Every limit that a client can meet. Characters are Unicode code points. */
export const LIMITS = {
  bodyBytes: 256 * KIB,
  /** The size of one message, or of one set of tool arguments. */
  messageBytes: 32 * KIB,
  /** A request that imports finished runs has its own limits: on its body, on one message in it, and on its runs. */
  importBodyBytes: 8 * KIB * KIB,
  importMessageBytes: KIB * KIB,
  importRuns: 20,
  jsonDepth: 64,
  noteChars: 4000,
  labelChars: 200,
  taskIdChars: 500,
  tools: 32,
  settings: 32,
  actions: 1000,
  /** How many forks one bisection may rest on. */
  forks: 1000,
  /** The text that a builder adds to an agent's instructions. */
  instructionsChars: 50_000,
  annotations: 200,
  notes: 200,
  /** How many different models may have an opinion on one run, and how many may have a reading of it. */
  opinions: 20,
  /** How many quotes one candidate of a model's reading may have, and how long each may be. */
  quotes: 6,
  quoteChars: 1000,
  traceBytes: 16 * KIB * KIB,
  /** The size of a run's state, or of a trial set's task ids. Each shares a 2 MB database row with other columns. */
  rowBytes: 512 * KIB,
  /** How many trials each task may have in a trial set. */
  trials: 1000,
  /** The number of tasks times the number of trials in a trial set. */
  slots: 10_000,
  /** How many trial sets one variation may have. Together they may have as many slots as one set. */
  variationSets: 24,
  policyChars: 100_000,
  /** How many rules a run may be checked against, and their size in all. */
  rules: 100,
  rulesBytes: 32 * KIB,
  /** How many tools a team's own domain may have, and the size of one's result: its output and the records it changed. */
  domainTools: 200,
  toolResultBytes: 512 * KIB,
  /** A data set is uploaded as ASCII JSON, in parts. */
  datasetPartChars: 100_000,
  datasetParts: 160,
  /** How many participants an account's study may have. */
  participants: 200,
  pageSize: 100,
  /** How many values are offered for one filter of the list of runs. */
  filterChoices: 500,
  /** How long a call to a team's own tool waits for a runner to fetch it, and then for the answer. */
  toolFetchMs: MINUTE_MS,
  toolAnswerMs: 15 * MINUTE_MS,
  idleMs: 30 * MINUTE_MS,
  retentionMs: RETENTION_DAYS * 24 * 60 * MINUTE_MS,
} as const;
