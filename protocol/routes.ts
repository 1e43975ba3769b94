import { z } from "zod";
import { ApiKey, KeyPage, NewKey, Session, SetupRequest, SignInRequest } from "./account.ts";
import { ActionRequest, Receipt, RunView } from "./action.ts";
import { Dataset, DatasetPage, DatasetRequest, PartRequest } from "./dataset.ts";
import { Diagnosis, Finding, Opinion, ReplayResult } from "./diagnosis.ts";
import { RunDiff } from "./diff.ts";
import { Evidence, EvidenceExport, Note, NoteRequest } from "./evidence.ts";
import { Label, OpenObject, PageQuery, Sha256 } from "./fields.ts";
import { Comparison, ReportedSet } from "./report.ts";
import { AbortReply, AbortRequest, RunPage, RunQuery, ScenarioListing, StartReply, StartRequest } from "./run.ts";
import { Annotation, AnnotationRequest } from "./trace.ts";
import { TrialSet, TrialSetPage, TrialSetRequest } from "./trial-set.ts";
import { ModelOffer } from "./user.ts";

/** The credentials that each kind of route takes. A token stands in for a key on one run. */
export const CREDENTIALS = {
  anyone: [],
  key: ["key"],
  session: ["session"],
  key_or_session: ["key", "session"],
  key_or_token: ["key", "token"],
  key_token_or_session: ["key", "token", "session"],
} as const;
export type Access = keyof typeof CREDENTIALS;
export type CredentialKind = "key" | "token" | "session";

export function takes(access: Access, kind: CredentialKind): boolean {
  return (CREDENTIALS[access] as readonly CredentialKind[]).includes(kind);
}

export interface Route {
  method: "GET" | "POST" | "DELETE";
  path: string;
  summary: string;
  access: Access;
  query?: z.ZodObject;
  body?: z.ZodType;
  reply: z.ZodType;
}

export type BodyOf<R extends Route> = R extends { body: z.ZodType } ? z.infer<R["body"]> : never;
export type QueryOf<R extends Route> = R extends { query: z.ZodType } ? z.infer<R["query"]> : never;
export type ReplyOf<R extends Route> = z.infer<R["reply"]>;

const RUNS = "/api/v1/research-runs";
const DATASETS = "/api/v1/datasets";
const SETS = "/api/v1/trial-sets";

/** The HTTP API. The Worker serves this table, the SDK calls it, and the OpenAPI document describes it. */
export const ROUTES = {
  health: {
    method: "GET",
    path: "/health",
    summary: "Check that the scenarios load and storage is migrated",
    access: "anyone",
    reply: z.object({ status: z.literal("ok") }),
  },
  canonicalScenario: {
    method: "GET",
    path: "/api/scenarios",
    summary: "Name the canonical scenario, in an array of one",
    access: "anyone",
    reply: z.array(ScenarioListing).length(1),
  },
  listScenarios: {
    method: "GET",
    path: "/api/v1/scenarios",
    summary: "List the scenarios",
    access: "anyone",
    reply: z.object({ scenarios: z.array(ScenarioListing) }),
  },
  openApi: {
    method: "GET",
    path: "/api/v1/openapi.json",
    summary: "Get this document",
    access: "anyone",
    reply: OpenObject,
  },

  getSetup: {
    method: "GET",
    path: "/api/v1/setup",
    summary: "Tell whether the lab still needs its first account",
    access: "anyone",
    reply: z.object({ needs_first_account: z.boolean() }),
  },
  setUp: {
    method: "POST",
    path: "/api/v1/setup",
    summary: "Create the operator's account with the deploy secret, and sign in",
    access: "anyone",
    body: SetupRequest,
    reply: Session,
  },
  signIn: {
    method: "POST",
    path: "/api/v1/session",
    summary: "Sign in",
    access: "anyone",
    body: SignInRequest,
    reply: Session,
  },
  getSession: {
    method: "GET",
    path: "/api/v1/session",
    summary: "Get the account and the CSRF token",
    access: "session",
    reply: Session,
  },
  signOut: {
    method: "DELETE",
    path: "/api/v1/session",
    summary: "Sign out",
    access: "session",
    reply: z.object({ signed_out: z.literal(true) }),
  },

  createKey: {
    method: "POST",
    path: "/api/v1/keys",
    summary: "Create an API key",
    access: "session",
    body: z.strictObject({ label: Label }),
    reply: NewKey,
  },
  listKeys: {
    method: "GET",
    path: "/api/v1/keys",
    summary: "List API keys, newest first",
    access: "session",
    query: PageQuery,
    reply: KeyPage,
  },
  revokeKey: {
    method: "DELETE",
    path: "/api/v1/keys/{id}",
    summary: "Revoke a key, and end its active runs unscored",
    access: "session",
    reply: z.object({ key: ApiKey }),
  },

  startRun: {
    method: "POST",
    path: RUNS,
    summary: "Start a run in a fresh world",
    access: "key",
    body: StartRequest,
    reply: StartReply,
  },
  listRuns: {
    method: "GET",
    path: RUNS,
    summary: "List runs, newest first",
    access: "key_or_session",
    query: RunQuery,
    reply: RunPage,
  },
  getRun: {
    method: "GET",
    path: `${RUNS}/{id}`,
    summary: "Get all that an agent needs to take a run over",
    access: "key_token_or_session",
    reply: RunView,
  },
  createToken: {
    method: "POST",
    path: `${RUNS}/{id}/token`,
    summary: "Get a token that can play this run, and do nothing else",
    access: "key",
    body: z.strictObject({}),
    reply: z.object({ token: z.string() }),
  },
  deleteRun: {
    method: "DELETE",
    path: `${RUNS}/{id}`,
    summary: "Delete an ended run, with its trace, notes and forks",
    access: "key_or_session",
    reply: z.object({ deleted: z.literal(true) }),
  },
  act: {
    method: "POST",
    path: `${RUNS}/{id}/actions`,
    summary: "Take one action",
    access: "key_or_token",
    body: ActionRequest,
    reply: Receipt,
  },
  annotate: {
    method: "POST",
    path: `${RUNS}/{id}/annotations`,
    summary: "Annotate an action of an active run, inside the trace",
    access: "key_or_token",
    body: AnnotationRequest,
    reply: z.object({ annotation: Annotation }),
  },
  abort: {
    method: "POST",
    path: `${RUNS}/{id}/abort`,
    summary: "End a run early. A token cannot give a reason.",
    access: "key_or_token",
    body: AbortRequest,
    reply: AbortReply,
  },
  evidence: {
    method: "GET",
    path: `${RUNS}/{id}/evidence`,
    summary: "Get the trace and the state of its seal",
    access: "key_or_session",
    reply: Evidence,
  },
  export: {
    method: "GET",
    path: `${RUNS}/{id}/export`,
    summary: "Download the evidence, with the diagnosis and notes",
    access: "key_or_session",
    reply: EvidenceExport,
  },
  diagnosis: {
    method: "GET",
    path: `${RUNS}/{id}/diagnosis`,
    summary: "Explain an ended run",
    access: "key_or_session",
    reply: Diagnosis,
  },
  replay: {
    method: "GET",
    path: `${RUNS}/{id}/replay`,
    summary: "Play an ended run's actions again in a fresh world, and compare",
    access: "key_or_session",
    reply: ReplayResult,
  },
  diff: {
    method: "GET",
    path: `${RUNS}/{id}/diff/{other_id}`,
    summary: "Align two ended runs of one task, and name the first difference that matters",
    access: "key_or_session",
    reply: RunDiff,
  },
  addNote: {
    method: "POST",
    path: `${RUNS}/{id}/notes`,
    summary: "Add a review note to an ended run, outside the seal",
    access: "key_or_session",
    body: NoteRequest,
    reply: z.object({ note: Note }),
  },
  addOpinion: {
    method: "POST",
    path: `${RUNS}/{id}/opinions`,
    summary: "Keep a model's opinion of an ended run beside its findings, in place of that model's last",
    access: "key",
    body: Opinion,
    reply: z.object({ finding: Finding }),
  },

  listModels: {
    method: "GET",
    path: "/api/v1/models",
    summary: "List the models that can play the user, and the account's budget",
    access: "key_or_session",
    reply: ModelOffer,
  },
  addDatasetPart: {
    method: "POST",
    path: `${DATASETS}/parts`,
    summary: "Upload a part of a data set's text",
    access: "key",
    body: PartRequest,
    reply: z.object({ part: Sha256 }),
  },
  addDataset: {
    method: "POST",
    path: DATASETS,
    summary: "Make a data set of uploaded parts. The same content gives the same one.",
    access: "key",
    body: DatasetRequest,
    reply: z.object({ dataset: Dataset }),
  },
  listDatasets: {
    method: "GET",
    path: DATASETS,
    summary: "List the account's data sets, newest first",
    access: "key_or_session",
    query: PageQuery,
    reply: DatasetPage,
  },

  createTrialSet: {
    method: "POST",
    path: SETS,
    summary: "Plan some trials of one configuration",
    access: "key",
    body: TrialSetRequest,
    reply: z.object({ trial_set: TrialSet }),
  },
  listTrialSets: {
    method: "GET",
    path: SETS,
    summary: "List trial sets, newest first",
    access: "key_or_session",
    query: PageQuery,
    reply: TrialSetPage,
  },
  getTrialSet: {
    method: "GET",
    path: `${SETS}/{id}`,
    summary: "Get a trial set with its report",
    access: "key_or_session",
    reply: ReportedSet,
  },
  deleteTrialSet: {
    method: "DELETE",
    path: `${SETS}/{id}`,
    summary: "Delete a trial set with its runs and their forks",
    access: "key_or_session",
    reply: z.object({ deleted: z.literal(true) }),
  },
  compare: {
    method: "GET",
    path: `${SETS}/{id}/compare/{other_id}`,
    summary: "Tell whether the other set is better or worse than this one",
    access: "key_or_session",
    reply: z.object({ comparison: Comparison }),
  },
} as const satisfies Record<string, Route>;

/** The names in a path's braces. */
export function pathParameters(path: string): string[] {
  return path.match(/(?<=\{)\w+(?=\})/g) ?? [];
}
