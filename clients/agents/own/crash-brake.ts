import type { Brake } from "../../runner/configuration.ts";

const WATCHED = 3;
/** Long enough for a program to fail on its imports. */
const HEAD_START_MS = 10_000;

/** Stops a set whose first three runs all crash. They get a head start, or the whole set could be under way by then. */
export class CrashBrake implements Brake {
  readonly #crashes: string[] = [];
  readonly #clear = Promise.withResolvers<void>();
  #asked = 0;
  #started = 0;

  async mayStart(): Promise<boolean> {
    if (++this.#asked <= WATCHED) return true;
    const timer = setTimeout(this.#clear.resolve, HEAD_START_MS);
    await this.#clear.promise;
    clearTimeout(timer);
    return this.reason() === null;
  }

  reason(): string | null {
    if (this.#crashes.length < WATCHED) return null;
    return `The first ${WATCHED} runs all crashed. ${this.#crashes.at(-1)}`;
  }

  /** Plays one run. `play` calls its argument if the program crashes. */
  async watch<T>(play: (crashed: (detail: string) => void) => Promise<T>): Promise<T> {
    if (++this.#started > WATCHED) return play(() => {});
    let crash: string | undefined;
    try {
      return await play((detail) => {
        crash = detail;
      });
    } finally {
      if (crash === undefined || this.#crashes.push(crash) === WATCHED) this.#clear.resolve();
    }
  }
}
