import type { Head, Recording } from "../core/episode/recorder.ts";
import type { Retry, RetryRecord } from "../core/protocol/idempotency.ts";
import { parseJson } from "../core/protocol/parse-json.ts";
import type { Run } from "../core/protocol/run.ts";
import type { TraceEntry } from "../core/protocol/trace.ts";

export interface LoadedRun {
  /** The run as it was at its start. `runAt` brings it up to date with `head`. */
  run: Run;
  /** The hash of the run's API key, or null once that key is revoked. */
  keyHash: string | null;
  tokenHash: string | undefined;
  head: Head;
}

const TOKEN_HASH = "token_hash";
const TOKEN_INSTRUCTIONS = "token_instructions";

/** A Durable Object's SQLite storage, with one row for the run and one for each request that it accepted. */
export class Journal {
  readonly #storage: DurableObjectStorage;
  #loaded: LoadedRun | null | undefined;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
  }

  /**
   * The run, or null before its start and after its hand-over. Reading creates nothing, so a wrong id is not billed.
   */
  get loaded(): LoadedRun | null {
    if (this.#loaded === undefined) this.#loaded = this.#load();
    return this.#loaded;
  }

  create(run: Run, keyHash: string, start: Recording[]): void {
    this.#storage.transactionSync(() => {
      this.#sql("CREATE TABLE episode (run TEXT NOT NULL, key_hash TEXT)");
      // `entries` is last, so that reading the other columns never walks its overflow pages.
      this.#sql(`CREATE TABLE requests (
        sequence INTEGER PRIMARY KEY, retry_key TEXT, body_hash TEXT, head TEXT NOT NULL, entries TEXT NOT NULL)`);
      this.#sql("CREATE UNIQUE INDEX requests_by_retry ON requests (retry_key) WHERE retry_key IS NOT NULL");
      this.#sql("INSERT INTO episode VALUES (?, ?)", JSON.stringify(run), keyHash);
      for (const recording of start) this.#insert(recording, null);
    });
    this.#loaded = this.#load();
  }

  /** This is one statement, so the entries, the state and the idempotency record are stored together or not at all. */
  append(loaded: LoadedRun, recording: Recording, retry: Retry | null): LoadedRun {
    this.#insert(recording, retry);
    this.#loaded = { ...loaded, head: recording.head };
    return this.#loaded;
  }

  keepToken(loaded: LoadedRun, tokenHash: string, instructions: string | undefined): void {
    if (instructions !== undefined) this.#storage.kv.put(TOKEN_INSTRUCTIONS, instructions);
    this.#storage.kv.put(TOKEN_HASH, tokenHash);
    this.#loaded = { ...loaded, tokenHash };
  }

  /** The text that is added to the briefing for the holder of the run's token. It is never handed over to D1. */
  tokenInstructions(): string | undefined {
    return this.#storage.kv.get<string>(TOKEN_INSTRUCTIONS);
  }

  forgetKey(loaded: LoadedRun): void {
    this.#sql("UPDATE episode SET key_hash = NULL");
    this.#loaded = { ...loaded, keyHash: null };
  }

  findRetry(key: string): { bodyHash: string; sequence: number } | undefined {
    return this.#sql<{ bodyHash: string; sequence: number }>(
      "SELECT body_hash AS bodyHash, sequence FROM requests WHERE retry_key = ?",
      key,
    )[0];
  }

  /** Yields the entries from the request that begins at `sequence` onward. A row is read only when it is reached. */
  *entriesFrom(sequence: number): Generator<TraceEntry> {
    const query = "SELECT entries FROM requests WHERE sequence >= ? ORDER BY sequence";
    for (const { entries } of this.#storage.sql.exec<{ entries: string }>(query, sequence)) {
      yield* parseJson(`[${entries}]`) as TraceEntry[];
    }
  }

  retries(): RetryRecord[] {
    return this.#sql<{ key: string; bodyHash: string; sequence: number }>(
      "SELECT retry_key AS key, body_hash AS bodyHash, sequence FROM requests WHERE retry_key IS NOT NULL",
    );
  }

  /** The whole trace as a canonical JSON array. */
  traceJson(): string {
    const rows = this.#sql<{ entries: string }>("SELECT entries FROM requests ORDER BY sequence");
    return `[${rows.map(({ entries }) => entries).join(",")}]`;
  }

  /** Deletes everything that the object has stored, its alarm included. */
  async erase(): Promise<void> {
    this.#loaded = null;
    await this.#storage.deleteAll();
  }

  #insert({ head, entries, text }: Recording, retry: Retry | null): void {
    const values = [entries[0]?.sequence, retry?.key ?? null, retry?.bodyHash ?? null, JSON.stringify(head), text];
    this.#sql("INSERT INTO requests VALUES (?, ?, ?, ?, ?)", ...values);
  }

  #load(): LoadedRun | null {
    if (this.#sql("SELECT 1 FROM sqlite_master WHERE name = 'episode'").length === 0) return null;
    const [row] = this.#sql<{ run: string; key_hash: string | null; head: string }>(
      "SELECT run, key_hash, (SELECT head FROM requests ORDER BY sequence DESC LIMIT 1) AS head FROM episode",
    );
    if (!row) return null;
    const tokenHash = this.#storage.kv.get<string>(TOKEN_HASH);
    return { run: JSON.parse(row.run), keyHash: row.key_hash, tokenHash, head: JSON.parse(row.head) };
  }

  #sql<Row extends Record<string, SqlStorageValue>>(query: string, ...values: unknown[]): Row[] {
    return this.#storage.sql.exec<Row>(query, ...values).toArray();
  }
}

export function hasEnded({ head }: LoadedRun): boolean {
  return head.progress.outcome.status !== "active";
}
