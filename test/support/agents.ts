import { builtInAgent } from "../../clients/agents/built-in.ts";
import { advance, begin, observe } from "../../core/episode/progress.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";

/** Lets a built-in agent play with no lab, after some inherited requests. */
export function playAlone(name, trial, { inherited = [], slipRate = 1 } = {}) {
  const agent = builtInAgent(name, { seed: "test", slipRate }, String(trial));
  const run = { deterministic_inputs: missingApprentice.defaultInputs };
  let progress = begin(missingApprentice, run.deterministic_inputs);
  const requests = [];
  while (progress.outcome.status === "active") {
    const view = () => ({
      run,
      observation: observe(missingApprentice, progress),
      history: requests.map((request) => ({ request })),
    });
    const request = inherited[requests.length] ?? agent.act(view());
    if (!request) break;
    requests.push(request);
    ({ progress } = advance(missingApprentice, progress, request));
  }
  return { requests, ...progress };
}
