import { digestOf } from "../../protocol/digest.ts";
import { advance, begin } from "../../scenarios/episode.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { SLIPS, slipPolicy } from "../../scenarios/missing-apprentice/slips.ts";
import type { Agent } from "./agent.ts";

const SLIP_RATE = 0.6;

/** A scripted agent for one run: the solver's shortest win, or one believable slip. The seed decides which. */
export function flaky(seed: string): Agent {
  const draw = (purpose: string) => Number.parseInt(digestOf([seed, purpose]).slice(0, 8), 16) / 2 ** 32;
  const slip = draw("whether") < SLIP_RATE ? SLIPS[Math.floor(draw("which") * SLIPS.length)] : undefined;
  const policy = slipPolicy(slip);

  // It knows the world, and follows the state by playing each action on a copy of its own.
  let progress = begin(missingApprentice, missingApprentice.defaultInputs);
  let followed = 0;
  return {
    metadata: { agent_name: "flaky", provider: "built-in", config_label: "scripted" },
    act({ history }) {
      for (const { request } of history.slice(followed)) ({ progress } = advance(missingApprentice, progress, request));
      followed = history.length;
      return policy(progress.state);
    },
  };
}
