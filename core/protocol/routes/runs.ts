import { z } from "zod";
import { Receipt, RunView } from "../action.ts";
import { BisectionRequest } from "../bisection.ts";
import { Diagnosis, Finding, Opinion, ReplayResult, RuleResults } from "../diagnosis.ts";
import { RunDiff } from "../diff.ts";
import { Evidence, EvidenceExport, Note, NoteRequest } from "../evidence.ts";
import { Deleted, OpenObject } from "../fields.ts";
import { AddedInstructions } from "../instructions.ts";
import { LIMITS } from "../limits.ts";
import { LabelRequest, ReadingRequest } from "../review-requests.ts";
import { SentRules } from "../rules.ts";
import { AbortReply, AbortRequest, StartReply, StartRequest } from "../run.ts";
import { RunFilters, RunFiltersQuery, RunPage, RunQuery } from "../run-list.ts";
import { NextCallReply, NextCallRequest } from "../tool-calls.ts";
import { Annotation, AnnotationRequest } from "../trace.ts";
import type { Route } from "./route.ts";

const RUNS = "/api/v1/research-runs";

export const RUN_MCP_PATH = "/mcp/runs";

/** The address of a run's own MCP server, at the lab with this origin. */
export function runMcpUrl(origin: string, runId: string): string {
  return `${origin}${RUN_MCP_PATH}/${encodeURIComponent(runId)}`;
}

export const RUN_ROUTES = {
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
  listRunFilters: {
    method: "GET",
    path: "/api/v1/run-filters",
    summary: "List the values that runs can be found by, in one trial set or in all",
    access: "key_or_session",
    query: RunFiltersQuery,
    reply: RunFilters,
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
    body: z.strictObject({
      instructions: AddedInstructions.nullish().describe(
        "Added to the briefing that the token's holder reads while the run is active. It is in no trace.",
      ),
    }),
    reply: z.object({
      token: z.string(),
      mcp_url: z
        .string()
        .optional()
        .describe("The run's own MCP server, which takes the token. An older lab has none."),
    }),
  },
  deleteRun: {
    method: "DELETE",
    path: `${RUNS}/{id}`,
    summary: "Delete an ended run, with its trace, notes and forks",
    access: "key_or_session",
    reply: Deleted,
  },
  act: {
    method: "POST",
    path: `${RUNS}/{id}/actions`,
    summary: "Take one action",
    access: "key_or_token",
    body: OpenObject,
    reply: Receipt,
  },
  nextToolCall: {
    method: "POST",
    path: `${RUNS}/{id}/tool-calls`,
    summary: "Answer the last call to a team's own tool, and wait for the next",
    access: "key",
    body: NextCallRequest,
    // Escapes make a result's JSON longer than the result.
    maxBodyBytes: LIMITS.toolResultBytes + LIMITS.bodyBytes,
    reply: NextCallReply,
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
  deleteNote: {
    method: "DELETE",
    path: `${RUNS}/{id}/notes/{note_id}`,
    summary: "Take back a review note. A key can take back only a key's.",
    access: "key_or_session",
    reply: Deleted,
  },
  addOpinion: {
    method: "POST",
    path: `${RUNS}/{id}/opinions`,
    summary: "Keep a model's opinion of an ended run beside its findings, in place of that model's last",
    access: "key",
    body: Opinion,
    reply: z.object({ finding: Finding }),
  },
  addReading: {
    method: "POST",
    path: `${RUNS}/{id}/readings`,
    summary: "Check a model's candidates against the trace, and keep those that hold in place of that model's last",
    access: "key",
    body: ReadingRequest,
    fractionsIn: ["candidates"],
    reply: Diagnosis,
  },
  addBisection: {
    method: "POST",
    path: `${RUNS}/{id}/bisection`,
    summary: "Estimate from one agent's forks where a failed run was lost, and keep that in place of the last estimate",
    access: "key",
    body: BisectionRequest,
    reply: Diagnosis,
  },
  checkRules: {
    method: "POST",
    path: `${RUNS}/{id}/rules`,
    summary: "Check an ended run against some rules, or have the judge decide its own",
    access: "key",
    body: z.strictObject({
      rules: SentRules.nullish().describe("Their results are not stored. By default the run's own, whose results are."),
    }),
    reply: RuleResults,
  },
  label: {
    method: "POST",
    path: `${RUNS}/{id}/label`,
    summary: "Confirm or correct the cause of a failed run, outside the seal",
    access: "key_or_session",
    body: LabelRequest,
    reply: Diagnosis,
  },
  removeLabel: {
    method: "DELETE",
    path: `${RUNS}/{id}/label`,
    summary: "Take back a run's label, if it has one",
    access: "key_or_session",
    reply: Diagnosis,
  },
} as const satisfies Record<string, Route>;
