import type { RunView } from "../core/protocol/action.ts";
import type { ReplayResult } from "../core/protocol/diagnosis.ts";
import type { RunDiff } from "../core/protocol/diff.ts";
import type { Evidence, Note, NoteRequest } from "../core/protocol/evidence.ts";
import type { Comparison, ReportedSet } from "../core/protocol/report.ts";
import type { LabelRequest } from "../core/protocol/review-requests.ts";
import type { Run, ScenarioListing } from "../core/protocol/run.ts";
import {
  type ListedRun,
  listedRuns,
  type RunFilters,
  type RunFiltersQuery,
  type RunPage,
  type RunQuery,
} from "../core/protocol/run-list.ts";
import { findSealFault } from "../core/protocol/seal.ts";
import type { Status } from "../core/protocol/status.ts";
import type { TrialSet, TrialSetPage, TrialSetQuery } from "../core/protocol/trial-set.ts";
import type { ModelOffer } from "../core/protocol/user.ts";
import type { Variation } from "../core/protocol/variation.ts";
import { ProtocolError } from "./errors.ts";
import type { Transport } from "./transport.ts";
import { API, type Dataset, type Diagnosis, type EvidenceExport } from "./wire.ts";

/** The operations that are open to both an API key and a browser session. */
export abstract class ReviewClient {
  protected readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
  }

  /** The lab's origin, such as `https://lab.example.com`. */
  get host(): string {
    return this.transport.origin;
  }

  /** Lists the scenarios that the lab can run. */
  async listScenarios(): Promise<ScenarioListing[]> {
    return (await this.transport.send(API.listScenarios)).scenarios;
  }

  /** Returns one page of the matching runs, newest first. Pass its `next_cursor` as `cursor` for the next page. */
  listRuns(query: RunQuery = {}): Promise<RunPage> {
    return this.transport.send(API.listRuns, { query });
  }

  /** Iterates over all matching runs, newest first, fetching each page only when it is needed. */
  async *runs(query: RunQuery = {}): AsyncGenerator<Run> {
    for await (const page of this.runPages(query)) yield* page.runs;
  }

  /** Iterates like `runs`, and gives each run with its `cause` and its one-line `summary`. */
  async *findRuns(query: RunQuery = {}): AsyncGenerator<ListedRun> {
    for await (const page of this.runPages(query)) yield* listedRuns(page);
  }

  /** Iterates over the pages that `listRuns` gives. */
  async *runPages(query: RunQuery = {}): AsyncGenerator<RunPage> {
    let { cursor } = query;
    do {
      const page = await this.listRuns({ ...query, cursor });
      yield page;
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
  }

  /** Lists the tasks, data sets, owners, causes, findings and tools that runs can be found by, each in plain words. */
  listRunFilters(query: RunFiltersQuery = {}): Promise<RunFilters> {
    return this.transport.send(API.listRunFilters, { query });
  }

  /** Returns what an agent needs to continue a run: its briefing, history and current observation. */
  getRun(id: string): Promise<RunView> {
    return this.transport.send(API.getRun, { id });
  }

  /**
   * Returns a run's trace and the state of its seal, even if the run is active or the seal has failed. When the lab
   * reports `verified`, the client checks the seal too, and throws a `ProtocolError` if it does not hold.
   */
  async evidence(id: string): Promise<Evidence> {
    const evidence = await this.transport.send(API.evidence, { id });
    return evidence.integrity.status === "verified" ? requireSealed(id, evidence) : evidence;
  }

  /** Returns an ended run's evidence with its diagnosis and notes. Throws a `ProtocolError` unless the seal holds. */
  async export(id: string): Promise<EvidenceExport> {
    return requireSealed(id, await this.transport.send(API.export, { id }));
  }

  /** Explains an ended run: where it went wrong, if it did, and why. */
  diagnosis(id: string): Promise<Diagnosis> {
    return this.transport.send(API.diagnosis, { id });
  }

  /**
   * Records a person's decision on a failed run's cause, in place of any earlier one: `{ action_sequence, owner }` to
   * correct it, or `{ confirm: true }` to agree with it. Returns the diagnosis.
   */
  label(id: string, body: LabelRequest): Promise<Diagnosis> {
    return this.transport.send(API.label, { id, body });
  }

  /** Takes back a run's label, if it has one, and returns the diagnosis. */
  removeLabel(id: string): Promise<Diagnosis> {
    return this.transport.send(API.removeLabel, { id });
  }

  /** Replays an ended run's actions in a fresh world, and reports whether they give the same results. */
  replay(id: string): Promise<ReplayResult> {
    return this.transport.send(API.replay, { id });
  }

  /** Aligns two ended runs of the same task, and names the first difference that matters. */
  diff(id: string, otherId: string): Promise<RunDiff> {
    return this.transport.send(API.diff, { id, other_id: otherId });
  }

  /** Adds a review note to an ended run. Notes are outside the seal. */
  async addNote(id: string, body: NoteRequest): Promise<Note> {
    return (await this.transport.send(API.addNote, { id, body })).note;
  }

  /** Deletes a review note. An API key can delete only a note that was added with a key. */
  async deleteNote(id: string, noteId: string): Promise<void> {
    await this.transport.send(API.deleteNote, { id, note_id: noteId });
  }

  /** Permanently deletes an ended run, with its trace, notes and forks. */
  async deleteRun(id: string): Promise<void> {
    await this.transport.send(API.deleteRun, { id });
  }

  /** Returns all of the account's data sets, newest first, fetching every page from `cursor` on. */
  async listDatasets(cursor?: string): Promise<Dataset[]> {
    const { datasets, next_cursor } = await this.transport.send(API.listDatasets, { query: { cursor } });
    return next_cursor ? [...datasets, ...(await this.listDatasets(next_cursor))] : datasets;
  }

  /** Deletes a data set. The lab refuses while a run or a trial set still uses it. */
  async deleteDataset(id: string): Promise<void> {
    await this.transport.send(API.deleteDataset, { id });
  }

  /** Returns the account's quotas and usage and, for the operator, the state of the whole lab. */
  status(): Promise<Status> {
    return this.transport.send(API.status);
  }

  /** Lists the models that can play the simulated user, with the account's budget for them. */
  listModels(): Promise<ModelOffer> {
    return this.transport.send(API.listModels);
  }

  /** Returns one page of trial sets, newest first. Pass its `next_cursor` as `cursor` for the next page. */
  listTrialSets(query: TrialSetQuery = {}): Promise<TrialSetPage> {
    return this.transport.send(API.listTrialSets, { query });
  }

  /** Returns a trial set with its report on the trials played so far. */
  getTrialSet(id: string): Promise<ReportedSet> {
    return this.transport.send(API.getTrialSet, { id });
  }

  /** Compares two trial sets. The verdict says whether `otherId` is better or worse than the baseline, `id`. */
  async compare(id: string, otherId: string): Promise<Comparison> {
    return (await this.transport.send(API.compare, { id, other_id: otherId })).comparison;
  }

  /** Returns the sets that were varied with this one, and compares each with the first. A lone set has no comparisons. */
  getVariation(id: string): Promise<Variation> {
    return this.transport.send(API.getVariation, { id });
  }

  /** Gives a trial set another label. Its runs and figures stay as they are. */
  async renameTrialSet(id: string, label: string): Promise<TrialSet> {
    return (await this.transport.send(API.changeTrialSet, { id, body: { label } })).trial_set;
  }

  /** Permanently deletes a trial set, with its runs and their forks. */
  async deleteTrialSet(id: string): Promise<void> {
    await this.transport.send(API.deleteTrialSet, { id });
  }
}

function requireSealed<T extends Evidence>(id: string, evidence: T): T {
  const fault = evidence.run.id === id ? findSealFault(evidence) : "it is another run's";
  if (fault) throw new ProtocolError(`The evidence of ${id} is not verified: ${fault}.`);
  return evidence;
}
