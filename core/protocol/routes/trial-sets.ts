import { z } from "zod";
import { Deleted } from "../fields.ts";
import { ImportedRun, ImportRequest } from "../finished-run.ts";
import { LIMITS } from "../limits.ts";
import { Comparison, ReportedSet } from "../report.ts";
import { TrialSet, TrialSetChange, TrialSetPage, TrialSetQuery, TrialSetRequest } from "../trial-set.ts";
import { Variation } from "../variation.ts";
import type { Route } from "./route.ts";

const SETS = "/api/v1/trial-sets";

export const TRIAL_SET_ROUTES = {
  createTrialSet: {
    method: "POST",
    path: SETS,
    summary: "Plan some trials of one configuration",
    access: "key",
    body: TrialSetRequest,
    fractionsIn: ["budget"],
    reply: z.object({ trial_set: TrialSet }),
  },
  listTrialSets: {
    method: "GET",
    path: SETS,
    summary: "List trial sets, newest first",
    access: "key_or_session",
    query: TrialSetQuery,
    reply: TrialSetPage,
  },
  getTrialSet: {
    method: "GET",
    path: `${SETS}/{id}`,
    summary: "Get a trial set with its report",
    access: "key_or_session",
    reply: ReportedSet,
  },
  changeTrialSet: {
    method: "PATCH",
    path: `${SETS}/{id}`,
    summary: "Rename a trial set, or replace its budget",
    access: "key_or_session",
    body: TrialSetChange,
    fractionsIn: ["budget"],
    reply: z.object({ trial_set: TrialSet }),
  },
  deleteTrialSet: {
    method: "DELETE",
    path: `${SETS}/{id}`,
    summary: "Delete a trial set with its runs and their forks",
    access: "key_or_session",
    reply: Deleted,
  },
  importRuns: {
    method: "POST",
    path: `${SETS}/{id}/runs`,
    summary: "Replay, grade and store finished runs in an import's set",
    access: "key",
    body: ImportRequest,
    maxBodyBytes: LIMITS.importBodyBytes,
    reply: z.object({ runs: z.array(ImportedRun) }),
  },
  compare: {
    method: "GET",
    path: `${SETS}/{id}/compare/{other_id}`,
    summary: "Tell whether the other set is better or worse than this one",
    access: "key_or_session",
    reply: z.object({ comparison: Comparison }),
  },
  getVariation: {
    method: "GET",
    path: `${SETS}/{id}/variation`,
    summary: "Get all the sets that were varied with this one, each compared with the first",
    access: "key_or_session",
    reply: Variation,
  },
} as const satisfies Record<string, Route>;
