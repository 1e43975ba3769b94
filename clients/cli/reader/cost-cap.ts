/**
 * Keeps concurrent calls under a cap on their cost. What a call costs is known only afterwards, so each is assumed to
 * cost as much as the dearest so far, and the first goes alone.
 */
export class CostCap {
  readonly #limitMicrousd: number;
  readonly #running = new Set<Promise<unknown>>();
  #spentMicrousd: number;
  #dearestMicrousd: number | undefined;

  constructor(limitMicrousd: number, earlier: { spentMicrousd: number; calls: number }) {
    this.#limitMicrousd = limitMicrousd;
    this.#spentMicrousd = earlier.spentMicrousd;
    if (earlier.calls > 0) this.#dearestMicrousd = earlier.spentMicrousd / earlier.calls;
  }

  /** Makes the call once there is room for it. Returns undefined, without calling, if there never will be. */
  async spend<Result>(call: () => Promise<Result>, costOf: (result: Result) => number): Promise<Result | undefined> {
    while (!this.#hasRoom()) {
      if (this.#running.size === 0) return undefined;
      await Promise.race(this.#running);
    }
    const result = call().then((value) => {
      const cost = costOf(value);
      this.#spentMicrousd += cost;
      // A call that failed before the model answered says nothing about what the next will cost.
      if (cost > 0) this.#dearestMicrousd = Math.max(this.#dearestMicrousd ?? 0, cost);
      return value;
    });
    const settled: Promise<unknown> = result.catch(() => {}).then(() => this.#running.delete(settled));
    this.#running.add(settled);
    return result;
  }

  #hasRoom(): boolean {
    const left = this.#limitMicrousd - this.#spentMicrousd;
    if (this.#dearestMicrousd === undefined) return left > 0 && this.#running.size === 0;
    return left > 0 && (this.#running.size + 1) * this.#dearestMicrousd <= left;
  }
}
