import type { RunView } from "../core/protocol/action.ts";
import type { ReplayResult } from "../core/protocol/diagnosis.ts";
import type { RunDiff } from "../core/protocol/diff.ts";
import type { Evidence, Note, NoteRequest } from "../core/protocol/evidence.ts";
import type { PageQuery } from "../core/protocol/fields.ts";
import type { Comparison, ReportedSet } from "../core/protocol/report.ts";
import type { Run, RunPage, RunQuery, ScenarioListing } from "../core/protocol/run.ts";
import { findSealFault } from "../core/protocol/seal.ts";
import type { Status } from "../core/protocol/status.ts";
import type { TrialSetPage } from "../core/protocol/trial-set.ts";
import type { ModelOffer } from "../core/protocol/user.ts";
import { ProtocolError } from "./errors.ts";
import type { Transport } from "./transport.ts";
import type { Dataset, Diagnosis, EvidenceExport } from "./wire.ts";
import { API } from "./wire.ts";

/** What both an API key and a browser session can do. */
export abstract class ReviewClient {
  protected readonly transport: Transport;

  constructor(transport: Transport) {
    this.transport = transport;
  }

  get host(): string {
    return this.transport.origin;
  }

  async listScenarios(): Promise<ScenarioListing[]> {
    return (await this.transport.send(API.listScenarios)).scenarios;
  }

  /** One page, newest first. */
  listRuns(query: RunQuery = {}): Promise<RunPage> {
    return this.transport.send(API.listRuns, { query });
  }

  /** Every page, fetched as it is needed. */
  async *runs(query: RunQuery = {}): AsyncGenerator<Run> {
    let { cursor } = query;
    do {
      const page = await this.listRuns({ ...query, cursor });
      yield* page.runs;
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
  }

  getRun(id: string): Promise<RunView> {
    return this.transport.send(API.getRun, { id });
  }

  /** Evidence in any state. A status of `verified` has been checked here too. */
  async evidence(id: string): Promise<Evidence> {
    const evidence = await this.transport.send(API.evidence, { id });
    return evidence.integrity.status === "verified" ? requireSealed(id, evidence) : evidence;
  }

  /** Sealed evidence with its review. Throws unless the seal holds. */
  async export(id: string): Promise<EvidenceExport> {
    return requireSealed(id, await this.transport.send(API.export, { id }));
  }

  diagnosis(id: string): Promise<Diagnosis> {
    return this.transport.send(API.diagnosis, { id });
  }

  replay(id: string): Promise<ReplayResult> {
    return this.transport.send(API.replay, { id });
  }

  diff(id: string, otherId: string): Promise<RunDiff> {
    return this.transport.send(API.diff, { id, other_id: otherId });
  }

  async addNote(id: string, body: NoteRequest): Promise<Note> {
    return (await this.transport.send(API.addNote, { id, body })).note;
  }

  async deleteNote(id: string, noteId: string): Promise<void> {
    await this.transport.send(API.deleteNote, { id, note_id: noteId });
  }

  async deleteRun(id: string): Promise<void> {
    await this.transport.send(API.deleteRun, { id });
  }

  /** Every page, newest first. */
  async listDatasets(cursor?: string): Promise<Dataset[]> {
    const { datasets, next_cursor } = await this.transport.send(API.listDatasets, { query: { cursor } });
    return next_cursor ? [...datasets, ...(await this.listDatasets(next_cursor))] : datasets;
  }

  async deleteDataset(id: string): Promise<void> {
    await this.transport.send(API.deleteDataset, { id });
  }

  status(): Promise<Status> {
    return this.transport.send(API.status);
  }

  listModels(): Promise<ModelOffer> {
    return this.transport.send(API.listModels);
  }

  listTrialSets(query: PageQuery = {}): Promise<TrialSetPage> {
    return this.transport.send(API.listTrialSets, { query });
  }

  getTrialSet(id: string): Promise<ReportedSet> {
    return this.transport.send(API.getTrialSet, { id });
  }

  /** The verdict is said of the other set. */
  async compare(id: string, otherId: string): Promise<Comparison> {
    return (await this.transport.send(API.compare, { id, other_id: otherId })).comparison;
  }

  async deleteTrialSet(id: string): Promise<void> {
    await this.transport.send(API.deleteTrialSet, { id });
  }
}

function requireSealed<T extends Evidence>(id: string, evidence: T): T {
  const fault = evidence.run.id === id ? findSealFault(evidence) : "it is another run's";
  if (fault) throw new ProtocolError(`The evidence of ${id} is not verified: ${fault}.`);
  return evidence;
}
