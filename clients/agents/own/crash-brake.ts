import type { Brake } from "../../runner/configuration.ts";

const WATCHED_RUNS = 3;
/** The head start is long enough for a program to fail on its imports. */
const HEAD_START_MS = 10_000;

/**
 * Stops a set whose first three runs all crash. Later runs wait briefly for those three, since otherwise the whole set
 * could have started before the first crash.
 */
export class CrashBrake implements Brake {
  readonly #crashes: string[] = [];
  readonly #decided = Promise.withResolvers<void>();
  #startRequests = 0;
  #started = 0;

  async mayStart(): Promise<boolean> {
    if (++this.#startRequests <= WATCHED_RUNS) return true;
    const timer = setTimeout(this.#decided.resolve, HEAD_START_MS);
    await this.#decided.promise;
    clearTimeout(timer);
    return this.reason() === null;
  }

  reason(): string | null {
    if (this.#crashes.length < WATCHED_RUNS) return null;
    return `The first ${WATCHED_RUNS} runs all crashed. ${this.#crashes.at(-1)}`;
  }

  /** Plays one run. `play` calls its argument if the program crashes. */
  async watch<T>(play: (crashed: (detail: string) => void) => Promise<T>): Promise<T> {
    if (++this.#started > WATCHED_RUNS) return play(() => {});
    let crash: string | undefined;
    try {
      return await play((detail) => {
        crash = detail;
      });
    } finally {
      if (crash === undefined || this.#crashes.push(crash) === WATCHED_RUNS) this.#decided.resolve();
    }
  }
}
