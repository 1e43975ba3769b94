import { advance, begin, observe } from "../../core/episode/progress.ts";
import { seededRandom } from "../../core/episode/random.ts";
import { TAVERN_BASELINES } from "../../scenarios/missing-apprentice/baselines.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";

/** A built-in agent as the command would make it, for a task `{scenario, inputs, dataset}`. */
export function policyOf(baselines, name, task, seed, slipRate = 1) {
  const random = seededRandom(seed);
  return {
    oracle: () => baselines.solver(task, random, 0),
    flaky: () => baselines.solver(task, random, slipRate),
    idle: () => baselines.idle(),
    random: () => baselines.random(random),
  }[name]();
}

/** Lets a built-in agent play with no lab, after some inherited requests. */
export function playAlone(name, trial, { inherited = [], slipRate = 1 } = {}) {
  const task = { scenario: missingApprentice, inputs: missingApprentice.defaultInputs };
  const policy = policyOf(TAVERN_BASELINES, name, task, `test/${trial}`, slipRate);
  const run = { deterministic_inputs: missingApprentice.defaultInputs };
  let progress = begin(missingApprentice, run.deterministic_inputs);
  const requests = [];
  while (progress.outcome.status === "active") {
    const view = () => ({
      run,
      observation: observe(missingApprentice, progress),
      history: requests.map((request) => ({ request })),
    });
    const request = inherited[requests.length] ?? policy(view());
    if (!request) break;
    requests.push(request);
    ({ progress } = advance(missingApprentice, progress, request));
  }
  return { requests, ...progress };
}
