const STEPS_PER_RUN = 1_000_000;
const CHARS_PER_STEP = 10;

/** The work that one rule may do over all the calls of one run. It is counted, since a Worker's clock cannot time it. */
export class StepBudget {
  readonly #steps: number;
  #spent = 0;

  constructor(steps = STEPS_PER_RUN) {
    this.#steps = steps;
  }

  /** Throws once the budget is gone, and on every later use. CEL's logic cannot absorb this error. */
  spend(steps: number): void {
    this.#spent += steps;
    if (this.#spent <= this.#steps) return;
    throw new Error(
      `it needs more than ${this.#steps.toLocaleString("en-US")} steps for one run. Look records up by id instead of scanning a table, or list fewer tools`,
    );
  }

  spendOnText(chars: number): void {
    this.spend(Math.floor(chars / CHARS_PER_STEP));
  }
}
