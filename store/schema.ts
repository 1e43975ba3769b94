import { sql } from "drizzle-orm";
import {
  type AnySQLiteColumn,
  blob,
  index,
  integer,
  primaryKey,
  real,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { ReadingsSummary } from "../core/analysis/blame.ts";
import type { Bisection } from "../core/protocol/bisection.ts";
import type { DecidedBy, Owner } from "../core/protocol/cause.ts";
import type { Dataset } from "../core/protocol/dataset.ts";
import {
  type CauseLabel,
  type Finding,
  GUESS_BELOW,
  type Reading,
  type RuleResults,
} from "../core/protocol/diagnosis.ts";
import type { FixSummary } from "../core/protocol/fix.ts";
import type { RetryRecord } from "../core/protocol/idempotency.ts";
import type { Usage } from "../core/protocol/report.ts";
import type { Rule } from "../core/protocol/rules.ts";
import type { Outcome, Run, Verdict } from "../core/protocol/run.ts";
import type { Sweep } from "../core/protocol/status.ts";
import type { Stress } from "../core/protocol/stress.ts";
import type { Budget, TrialSet } from "../core/protocol/trial-set.ts";
import type { User } from "../core/protocol/user.ts";

// There are no cascades, because drizzle-kit rebuilds a table by dropping it, which would empty its children. There are
// no triggers, because they can pass locally and fail on D1. Timestamps are the protocol's text, which sorts by time.

/** An Idempotency-Key is remembered on the row that it created, so that the two are deleted together. */
const retry = () => ({
  retryKey: text("retry_key").unique(),
  retryBodyHash: text("retry_body_hash"),
});

/** The size of a data set, or of a trace and its searchable text. On an account, it is the sum over its runs and data sets. */
const storedBytes = () => integer("stored_bytes").notNull().default(0);

/** True from when a deletion begins until the row is gone. `expires_at` is then that moment. */
const deleted = () => integer("deleted", { mode: "boolean" });

export const accounts = sqliteTable("accounts", {
  id: text("id").primaryKey(),
  username: text("username").notNull().unique(),
  role: text("role", { enum: ["operator", "member"] }).notNull(),
  /** This is null for the owner of a local lab, who signs in by link. */
  passwordHash: text("password_hash"),
  createdAt: text("created_at").notNull(),
  storedBytes: storedBytes(),
  disabledAt: text("disabled_at"),
});

const accountId = () =>
  text("account_id")
    .notNull()
    .references(() => accounts.id);

export const sessions = sqliteTable(
  "sessions",
  {
    tokenHash: text("token_hash").primaryKey(),
    accountId: accountId(),
    expiresAt: text("expires_at").notNull(),
  },
  (table) => [index("sessions_by_account").on(table.accountId)],
);

export const signInAttempts = sqliteTable(
  "sign_in_attempts",
  {
    subjectHash: text("subject_hash").primaryKey(),
    count: integer("count").notNull(),
    resetsAt: text("resets_at").notNull(),
  },
  (table) => [index("sign_in_attempts_by_reset").on(table.resetsAt)],
);

/** A link is an invitation, or a password reset if it has an account. Using a link deletes it. */
export const accessLinks = sqliteTable("access_links", {
  id: text("id").primaryKey(),
  secretHash: text("secret_hash").notNull().unique(),
  label: text("label").notNull(),
  accountId: text("account_id").references(() => accounts.id),
  createdAt: text("created_at").notNull(),
  expiresAt: text("expires_at").notNull(),
  ...retry(),
});

export const apiKeys = sqliteTable(
  "api_keys",
  {
    id: text("id").primaryKey(),
    accountId: accountId(),
    secretHash: text("secret_hash").notNull().unique(),
    label: text("label").notNull(),
    createdAt: text("created_at").notNull(),
    revokedAt: text("revoked_at"),
    ...retry(),
    /** A login is a key that also sees what the account's other keys have run. */
    isLogin: integer("is_login", { mode: "boolean" }).notNull().default(false),
  },
  (table) => [index("api_keys_by_account").on(table.accountId, table.createdAt, table.id)],
);

/** A command's request for a login. Approving it makes a key with this hash. */
export const loginRequests = sqliteTable(
  "login_requests",
  {
    id: text("id").primaryKey(),
    code: text("code").notNull().unique(),
    secretHash: text("secret_hash").notNull().unique(),
    label: text("label").notNull(),
    address: text("address").notNull(),
    status: text("status", { enum: ["pending", "approved", "denied"] }).notNull(),
    /** The Idempotency-Key of the decision. */
    decisionKey: text("decision_key"),
    createdAt: text("created_at").notNull(),
    expiresAt: text("expires_at").notNull(),
  },
  (table) => [index("login_requests_by_address").on(table.address, table.expiresAt)],
);

const owner = () => ({
  accountId: accountId(),
  keyId: text("key_id")
    .notNull()
    .references(() => apiKeys.id),
});

/** Each of these columns is null in a scenario that has no use for it. */
const conditionColumns = () => ({
  dataset: text("dataset"),
  split: text("split"),
  user: text("user", { mode: "json" }).$type<User>(),
  rules: text("rules", { mode: "json" }).$type<Rule[]>(),
  stress: text("stress", { mode: "json" }).$type<Stress>(),
});

export const trialSets = sqliteTable(
  "trial_sets",
  {
    id: text("id").primaryKey(),
    ...owner(),
    label: text("label").notNull(),
    scenario: text("scenario", { mode: "json" }).$type<TrialSet["scenario"]>().notNull(),
    trials: integer("trials").notNull(),
    taskIds: text("task_ids", { mode: "json" }).$type<string[]>().notNull(),
    /** This is null unless some tasks have fewer trials than others. */
    taskTrials: text("task_trials", { mode: "json" }).$type<number[]>(),
    maxActions: integer("max_actions").notNull(),
    ...conditionColumns(),
    agentMetadata: text("agent_metadata", { mode: "json" }).$type<TrialSet["agent_metadata"]>().notNull(),
    settings: text("settings", { mode: "json" }).$type<TrialSet["settings"]>().notNull(),
    origin: text("origin").$type<TrialSet["origin"]>().notNull(),
    budget: text("budget", { mode: "json" }).$type<Budget>(),
    /** The text that was added to the agent's instructions. It is null unless the builder asked to keep it. */
    instructions: text("instructions"),
    variation: text("variation", { mode: "json" }).$type<TrialSet["variation"]>(),
    /** The variation's id again, for the index. */
    variationId: text("variation_id"),
    createdAt: text("created_at").notNull(),
    expiresAt: text("expires_at").notNull(),
    ...retry(),
    deleted: deleted(),
  },
  (table) => [
    index("trial_sets_by_expiry").on(table.expiresAt),
    index("trial_sets_by_account").on(table.accountId, table.createdAt, table.id),
    index("trial_sets_by_variation").on(table.accountId, table.variationId).where(sql`variation_id is not null`),
    index("trial_sets_by_key").on(table.keyId, table.createdAt, table.id),
  ],
);

/**
 * True of a trial set's run that is active or scored. It has no bound values, which SQLite would
 * not match to a partial index.
 */
export const HOLDS_ITS_SLOT = sql`trial_set_id is not null and verdict is not 'unscored'`;

/** A failed run's owner as `reportedOwner` gives it, and null for any other run. An index holds the same expression. */
export const REPORTED_OWNER = sql.raw(
  `(case when verdict is not 'failed' then null when cause_confidence >= ${GUESS_BELOW} then cause_owner else 'unclear' end)`,
);

/** True of an ended run that an earlier release stored, until its tools and words have been indexed. */
export const IS_NOT_INDEXED = sql`sealed_sha256 is not null and text_bytes is null`;

/**
 * A row is written when its run starts and again at the hand-over. In between, the Durable Object
 * has the current state.
 */
export const runs = sqliteTable(
  "runs",
  {
    id: text("id").primaryKey(),
    ...owner(),
    scenarioId: text("scenario_id").notNull(),
    scenarioRevision: text("scenario_revision").notNull(),
    scenarioBuild: text("scenario_build").notNull(),
    environment: text("environment", { mode: "json" }).$type<Run["environment"]>().notNull(),
    taskId: text("task_id").notNull(),
    maxActions: integer("max_actions").notNull(),
    ...conditionColumns(),
    participantCode: text("participant_code"),
    episodeKind: text("episode_kind").$type<Run["episode_kind"]>().notNull(),
    agentMetadata: text("agent_metadata", { mode: "json" }).$type<Run["agent_metadata"]>().notNull(),
    /** This is copied from the agent's metadata so that it can be indexed. */
    configLabel: text("config_label"),
    settings: text("settings", { mode: "json" }).$type<Run["settings"]>().notNull(),
    origin: text("origin").$type<Run["origin"]>().notNull(),
    trialSetId: text("trial_set_id").references(() => trialSets.id),
    trial: integer("trial"),
    parentId: text("parent_id").references((): AnySQLiteColumn => runs.id),
    forkedAt: integer("forked_at"),
    startedAt: text("started_at").notNull(),
    expiresAt: text("expires_at").notNull(),
    ...retry(),
    /** This is null until the run's key asks for a token. */
    tokenHash: text("token_hash"),
    /** The tokens of the account's model budget that the run reserves while it is active. */
    reservedTokens: integer("reserved_tokens"),

    status: text("status").$type<Run["status"]>().notNull(),
    outcome: text("outcome", { mode: "json" }).$type<Outcome>().notNull(),
    actionCount: integer("action_count").notNull(),
    endedAt: text("ended_at"),
    sealedSha256: text("sealed_sha256"),
    verdict: text("verdict").$type<Verdict>(),
    causeCode: text("cause_code"),
    causeAction: integer("cause_action"),
    causeOwner: text("cause_owner").$type<Owner>(),
    /** It is pooled over the candidates that share the cause's owner and fix. */
    causeConfidence: real("cause_confidence"),
    decidedBy: text("decided_by").$type<DecidedBy>(),
    fix: text("fix", { mode: "json" }).$type<FixSummary>(),
    /** This is null until a model has read the run. */
    readingsSummary: text("readings_summary", { mode: "json" }).$type<ReadingsSummary>(),
    /** How often the run's readings or label have changed. It is null until they first do. */
    reviewRevision: integer("review_revision"),
    usage: text("usage", { mode: "json" }).$type<Usage>(),
    userUsage: text("user_usage", { mode: "json" }).$type<Usage>(),
    judgeUsage: text("judge_usage", { mode: "json" }).$type<Usage>(),
    /** How many of the agent's replies stopped at its cap on output. It is null if an older release ended the run. */
    cutOffReplies: integer("cut_off_replies"),
    /** This is written only when the run ends, since it gives the answer away. */
    upstreamTaskId: text("upstream_task_id"),
    policyCodes: text("policy_codes", { mode: "json" }).$type<string[]>(),
    /** The codes of its findings that are not about the policy. It is null if an older release diagnosed the run. */
    findingCodes: text("finding_codes", { mode: "json" }).$type<string[]>(),
    /** Why each of the run's rules that could not be checked was not, by its code. It is null if all were. */
    uncheckedRules: text("unchecked_rules", { mode: "json" }).$type<{ code: string; message: string }[]>(),
    /** The version of the engine that diagnosed the run. It is null until then, and when the diagnosis failed. */
    diagnosisVersion: text("diagnosis_version"),
    /** The diagnosis in one line. */
    summary: text("summary"),
    /** The tools that the agent called. */
    tools: text("tools", { mode: "json" }).$type<string[]>(),
    /** The part of the stored bytes that is the run's searchable text. It is null until the run is indexed. */
    textBytes: integer("text_bytes"),
    storedBytes: storedBytes(),
    deleted: deleted(),
  },
  (table) => [
    index("runs_by_account").on(table.accountId, table.startedAt, table.id),
    index("runs_by_key").on(table.keyId, table.startedAt, table.id),
    index("runs_by_trial_set").on(table.trialSetId, table.startedAt, table.id).where(sql`trial_set_id is not null`),
    uniqueIndex("one_run_in_each_slot").on(table.trialSetId, table.taskId, table.trial).where(HOLDS_ITS_SLOT),
    index("runs_by_participant")
      .on(table.accountId, table.participantCode, table.startedAt, table.id)
      .where(sql`participant_code is not null`),
    index("forks_by_parent").on(table.parentId).where(sql`parent_id is not null`),
    uniqueIndex("runs_by_token").on(table.tokenHash).where(sql`token_hash is not null`),
    index("runs_by_status").on(table.status, table.accountId, table.startedAt, table.id),
    index("runs_by_verdict")
      .on(table.accountId, table.verdict, table.startedAt, table.id)
      .where(sql`verdict is not null`),
    index("runs_by_scenario").on(table.accountId, table.scenarioId, table.startedAt, table.id),
    index("runs_by_cause")
      .on(table.accountId, table.causeCode, table.startedAt, table.id)
      .where(sql`cause_code is not null`),
    index("runs_by_config")
      .on(table.accountId, table.configLabel, table.startedAt, table.id)
      .where(sql`config_label is not null`),
    index("runs_by_task").on(table.accountId, table.taskId, table.startedAt, table.id),
    index("runs_by_dataset")
      .on(table.accountId, table.dataset, table.startedAt, table.id)
      .where(sql`dataset is not null`),
    index("runs_by_owner")
      .on(table.accountId, REPORTED_OWNER, table.startedAt, table.id)
      .where(sql`${REPORTED_OWNER} is not null`),
    index("runs_not_indexed").on(table.accountId).where(IS_NOT_INDEXED),
    index("runs_by_expiry").on(table.expiresAt),
    index("active_runs_by_key").on(table.keyId).where(sql`status = 'active'`),
  ],
);

const runId = () =>
  text("run_id")
    .notNull()
    .references(() => runs.id);

/** A run's canonical trace, gzipped and cut to fit D1's rows. */
export const traceChunks = sqliteTable(
  "trace_chunks",
  {
    runId: runId(),
    position: integer("position").notNull(),
    bytes: blob("bytes").notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.position] })],
);

export const runRetries = sqliteTable("run_retries", {
  runId: runId().primaryKey(),
  records: text("records", { mode: "json" }).$type<RetryRecord[]>().notNull(),
});

export const notes = sqliteTable(
  "notes",
  {
    id: text("id").primaryKey(),
    runId: runId(),
    label: text("label").notNull(),
    note: text("note").notNull(),
    actionSequence: integer("action_sequence"),
    author: text("author", { enum: ["key", "owner"] }).notNull(),
    createdAt: text("created_at").notNull(),
    ...retry(),
  },
  (table) => [index("notes_by_run").on(table.runId, table.createdAt)],
);

/** A model's opinion of a run, outside the seal. */
export const opinions = sqliteTable(
  "opinions",
  {
    runId: runId(),
    model: text("model").notNull(),
    finding: text("finding", { mode: "json" }).$type<Finding>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.model] })],
);

/** Deleting the run deletes the row, so that a release which does not know the table can still delete runs. */
const cascadingRunId = () =>
  text("run_id")
    .notNull()
    .references(() => runs.id, { onDelete: "cascade" });

/** A model's checked reading of a run, outside the seal. */
export const readings = sqliteTable(
  "readings",
  {
    runId: cascadingRunId(),
    model: text("model").notNull(),
    reading: text("reading", { mode: "json" }).$type<Reading>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.model] })],
);

/** A person's decision on the cause of a run's failure, outside the seal. */
export const labels = sqliteTable("labels", {
  runId: cascadingRunId().primaryKey(),
  label: text("label", { mode: "json" }).$type<CauseLabel>().notNull(),
});

/** The judge's word on a run's own rules, outside the seal. */
export const judgedRules = sqliteTable("judged_rules", {
  runId: cascadingRunId().primaryKey(),
  results: text("results", { mode: "json" }).$type<RuleResults>().notNull(),
});

/** Where the agent's own forks say that a run was lost, outside the seal. */
export const bisections = sqliteTable("bisections", {
  runId: cascadingRunId().primaryKey(),
  bisection: text("bisection", { mode: "json" }).$type<Bisection>().notNull(),
});

/** Each finding and tool in a run's row again, since SQLite cannot index the items of a list. */
export const runTerms = sqliteTable(
  "run_terms",
  {
    runId: cascadingRunId(),
    kind: text("kind", { enum: ["finding", "tool"] }).notNull(),
    value: text("value").notNull(),
    accountId: text("account_id").notNull(),
    startedAt: text("started_at").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.runId, table.kind, table.value] }),
    index("run_terms_by_value").on(table.accountId, table.kind, table.value, table.startedAt, table.runId),
  ],
);

/** The words of a trial set's run, folded for searching and cut to fit D1's rows. A virtual table would break D1's export. */
export const runTexts = sqliteTable(
  "run_texts",
  {
    runId: cascadingRunId(),
    position: integer("position").notNull(),
    text: text("text").notNull(),
  },
  (table) => [primaryKey({ columns: [table.runId, table.position] })],
);

/** The tokens that simulated users and judges have cost an account. Deleting a run gives none of them back. */
export const tokenSpend = sqliteTable(
  "token_spend",
  {
    accountId: accountId(),
    /** The month in UTC, such as 2026-12. */
    month: text("month").notNull(),
    tokens: integer("tokens").notNull(),
  },
  (table) => [primaryKey({ columns: [table.accountId, table.month] })],
);

export const datasets = sqliteTable(
  "datasets",
  {
    id: text("id").notNull(),
    accountId: accountId(),
    scenarioId: text("scenario_id").notNull(),
    /** Of a team's own domain. */
    name: text("name"),
    edition: text("edition").$type<Dataset["edition"]>().notNull(),
    taskCounts: text("task_counts", { mode: "json" }).$type<Dataset["task_counts"]>().notNull(),
    derivedFrom: text("derived_from"),
    createdAt: text("created_at").notNull(),
    storedBytes: storedBytes(),
  },
  (table) => [
    primaryKey({ columns: [table.id, table.accountId] }),
    index("datasets_by_account").on(table.accountId, table.createdAt, table.id),
  ],
);

/** A data set's canonical text, packed like a trace. */
export const datasetChunks = sqliteTable(
  "dataset_chunks",
  {
    datasetId: text("dataset_id").notNull(),
    accountId: accountId(),
    position: integer("position").notNull(),
    bytes: blob("bytes").notNull(),
  },
  (table) => [primaryKey({ columns: [table.datasetId, table.accountId, table.position] })],
);

/** The parts of a data set that is being uploaded. */
export const datasetParts = sqliteTable(
  "dataset_parts",
  {
    accountId: accountId(),
    sha256: text("sha256").notNull(),
    expiresAt: text("expires_at").notNull(),
    text: text("text").notNull(),
  },
  (table) => [primaryKey({ columns: [table.accountId, table.sha256] })],
);

const answer = (name: string) => integer(name, { mode: "boolean" });

/** The validation study's participants. Fields that the API shows have its names, so that rows need no mapping. */
export const participants = sqliteTable(
  "participants",
  {
    id: text("id").primaryKey(),
    accountId: accountId(),
    code: text("code").notNull(),
    created_at: text("created_at").notNull(),
    qualified_at: text("qualified_at"),
    consented_at: text("consented_at"),
    completed_at: text("completed_at"),
    withdrawn_at: text("withdrawn_at"),
    found_failure: answer("found_failure"),
    committed_agent: answer("committed_agent"),
    paid: answer("paid"),
    in_cohort: answer("in_cohort").notNull(),
    ...retry(),
  },
  (table) => [uniqueIndex("participants_by_code").on(table.accountId, table.code)],
);

/** When a run that counts in the study is deleted, this is all that the study keeps of it. */
export const deletedStudyRuns = sqliteTable(
  "deleted_study_runs",
  {
    participantId: text("participant_id")
      .notNull()
      .references(() => participants.id),
    episodeKind: text("episode_kind").$type<Run["episode_kind"]>().notNull(),
    endedAt: text("ended_at").notNull(),
  },
  (table) => [index("deleted_study_runs_by_participant").on(table.participantId)],
);

/** The latest result of each kind of sweep. */
export const sweeps = sqliteTable("sweeps", {
  name: text("name").$type<Sweep["name"]>().primaryKey(),
  finished_at: text("finished_at").notNull(),
  ok: integer("ok", { mode: "boolean" }).notNull(),
  counts: text("counts", { mode: "json" }).$type<Sweep["counts"]>().notNull(),
});

/** How far into `runs` each diagnosis engine has brought the causes up to date. */
export const refreshCursors = sqliteTable("refresh_cursors", {
  engineVersion: text("engine_version").primaryKey(),
  lastRowid: integer("last_rowid").notNull(),
});
