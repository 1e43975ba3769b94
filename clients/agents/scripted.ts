import { advance, begin, type Progress } from "../../core/episode/progress.ts";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { type Policy, SLIPS, slipPolicy } from "../../scenarios/missing-apprentice/slips.ts";
import type { State } from "../../scenarios/missing-apprentice/state.ts";
import type { Agent } from "../../sdk/agent.ts";
import { pick, type Random } from "./random-source.ts";

/** Plays a shortest win from wherever it is put, and gives up where there is none. */
export function oracle(): Agent {
  return knowingTheWorld(slipPolicy());
}

/** The oracle, except that in a share of its runs it makes one believable slip. */
export function flaky(random: Random, slipRate: number): Agent {
  const weighted = SLIPS.flatMap((slip) => Array.from({ length: slip.weight }, () => slip));
  return knowingTheWorld(slipPolicy(random() < slipRate ? pick(random, weighted) : undefined));
}

/** Follows the hidden state by playing each action of the history on a world of its own. */
function knowingTheWorld(policy: Policy): Agent {
  let progress: Progress<State> | undefined;
  let followed = 0;
  return {
    act({ run, history }) {
      progress ??= begin(missingApprentice, run.deterministic_inputs);
      for (const { request } of history.slice(followed)) ({ progress } = advance(missingApprentice, progress, request));
      followed = history.length;
      return policy(progress.state);
    },
  };
}
