import { describe, expect, it } from "vitest";
import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { diffRuns } from "../../core/episode/diff.ts";
import { playAlone } from "../../test/support/agents.ts";
import { recordRun } from "../../test/support/play.ts";
import { missingApprentice } from "./index.ts";
import { play } from "./rules.ts";
import { isWin, shortestPath } from "./search.ts";
import { initialState } from "./state.ts";

const failuresOf = (name, count) =>
  Array.from({ length: count }, (_, trial) => {
    const { requests } = playAlone(name, trial);
    const evidence = recordRun(requests);
    return { requests, evidence, diagnosis: diagnose(evidence.run, evidence.trace, missingApprentice) };
  });
const [FLAKY, RANDOM] = [failuresOf("flaky", 60), failuresOf("random", 60)];

it("has an oracle that wins in the fewest actions, and an idle agent that takes none", () => {
  expect(playAlone("oracle", 0)).toMatchObject({ actionsLeft: 100, outcome: { passed: true } });
  expect(playAlone("idle", 0).requests).toEqual([]);
});

it.each(["random", "flaky"])("plays %s the same for the same seed and trial", (name) => {
  const plays = (trials) => new Set(trials.map((trial) => JSON.stringify(playAlone(name, trial).requests))).size;
  expect(plays([3, 3, 3])).toBe(1);
  expect(plays([0, 1, 2, 3, 4, 5])).toBeGreaterThan(1);
});

it("has flaky slip in each of the eight abilities, and never at a rate of 0", () => {
  expect(new Set(FLAKY.map(({ diagnosis }) => diagnosis.cause.details.ability)).size).toBe(8);
  expect(playAlone("flaky", 0, { slipRate: 0 }).outcome.passed).toBe(true);
});

describe("the diagnosis of 120 random and flaky runs", () => {
  const damaged = [...FLAKY, ...RANDOM].filter(({ diagnosis }) => diagnosis.first_damage);

  it("is right that the oracle wins from just before the first damage", () => {
    expect(damaged.length).toBeGreaterThan(100);
    for (const { requests, diagnosis } of damaged) {
      const inherited = requests.slice(0, diagnosis.first_damage.action_sequence - 1);
      expect(playAlone("oracle", 0, { inherited }).outcome.passed).toBe(true);
    }
  });

  it("is right that nothing wins from just after it, by a search that does not use the solver's table", () => {
    const shortest = new Map();
    for (const { requests, diagnosis } of damaged) {
      const played = requests.slice(0, diagnosis.first_damage.action_sequence);
      const state = played.reduce((before, move) => play(before, move).state ?? before, initialState());
      const key = JSON.stringify(state);
      if (!shortest.has(key)) shortest.set(key, shortestPath(state, isWin)?.length ?? Number.POSITIVE_INFINITY);
      expect(shortest.get(key)).toBeGreaterThan(150 - played.length);
    }
  });

  it("always has a cause, advice, a label for each action and a difference from a win", () => {
    const win = recordRun(playAlone("oracle", 0).requests);
    for (const { requests, evidence, diagnosis } of [...FLAKY, ...RANDOM]) {
      expect(diagnosis.summary).toContain("What would have worked");
      expect(diagnosis.actions).toHaveLength(requests.length);
      expect(diffRuns({ run: evidence, other: win }, missingApprentice, diagnose).first_difference).not.toBeNull();
    }
  });
});
