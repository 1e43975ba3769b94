import { advance, begin, observe } from "../../core/episode/progress.ts";
import { seededRandom } from "../../core/episode/random.ts";
import { TAVERN_BASELINES } from "../../scenarios/missing-apprentice/baselines.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";

/** Lets a built-in agent play with no lab, after some inherited requests. */
export function playAlone(name, trial, { inherited = [], slipRate = 1 } = {}) {
  const random = seededRandom(`test/${trial}`);
  const task = { scenario: missingApprentice, inputs: missingApprentice.defaultInputs };
  const policy = {
    oracle: () => TAVERN_BASELINES.solver(task, random, 0),
    flaky: () => TAVERN_BASELINES.solver(task, random, slipRate),
    idle: () => TAVERN_BASELINES.idle(),
    random: () => TAVERN_BASELINES.random(random),
  }[name]();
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
