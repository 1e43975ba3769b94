import type { Candidate } from "../episode/capabilities.ts";
import { sum } from "../protocol/figures.ts";
import FITTED from "./weights.json" with { type: "json" };

export type Weights = Readonly<Record<string, number>>;

/**
 * A candidate with no rival gets nearly all of the softmax, though the real cause may be one that no detector sees. So
 * each kind has a ceiling, which is how often it was right when it led. This is the ceiling of a kind with no labels.
 */
export const USUAL_CEILING = 0.7;

export const ceilingKey = ({ signs: [, kind] }: Candidate): string => `ceiling of ${kind}`;

/** A candidate with all the signs that the ranker weighs: its own, and those of its place among the others. */
export interface Placed {
  candidate: Candidate;
  signs: string[];
}

/** Drops repeats, and adds each candidate's place in the run. `lostAt` is the point of no return, if there is one. */
export function place(candidates: Candidate[], lostAt: number | null): Placed[] {
  const distinct = [
    ...new Map(
      candidates.toReversed().map((one) => [`${one.action_sequence} ${one.owner} ${one.signs[1]}`, one]),
    ).values(),
  ].reverse();
  const at = ({ action_sequence }: Candidate) => action_sequence ?? Number.POSITIVE_INFINITY;
  const firstOf = (...strengths: string[]) =>
    Math.min(...distinct.filter(({ signs }) => strengths.includes(String(signs[0]))).map(at));
  const [firstStrong, firstFair] = [firstOf("decisive", "strong"), firstOf("decisive", "strong", "fair")];
  const hasOneOwner = new Set(distinct.map(({ owner }) => owner)).size === 1;
  return distinct.map((candidate) => {
    const places = {
      "after the point of no return": lostAt !== null && at(candidate) > lostAt,
      "after a strong candidate": at(candidate) > firstStrong,
      "no other owner is in question": hasOneOwner,
      "after a fair candidate": at(candidate) > firstFair,
    };
    return {
      candidate,
      signs: [...candidate.signs, ...Object.keys(places).filter((name) => places[name as keyof typeof places])],
    };
  });
}

/** Each candidate's chance, by a softmax over the sums of their weights. "None of them" takes part with a sum of 0. */
export function chancesOf(placed: Placed[], weights: Weights): number[] {
  const odds = placed.map(({ signs }) => Math.exp(sum(signs.map((sign) => weights[sign] ?? 0))));
  const total = 1 + sum(odds);
  return odds.map((one) => one / total);
}

/**
 * Orders the candidates, the likeliest first. Those that name the same action and owner pool their chances, and the
 * likeliest of them speaks for the rest. One that brings its own confidence keeps it.
 */
export function rank(placed: Placed[], weights: Weights = FITTED): (Candidate & { confidence: number })[] {
  const known = placed.flatMap(({ candidate }) =>
    candidate.confidence === undefined ? [] : { candidate, chance: candidate.confidence },
  );
  const open = placed.filter(({ candidate }) => candidate.confidence === undefined);
  const share = Math.max(0, 1 - sum(known.map(({ chance }) => chance)));
  const weighed = chancesOf(open, weights).map((chance, index) => ({
    candidate: (open[index] as Placed).candidate,
    chance: chance * share,
  }));
  const likeliestFirst = [...known, ...weighed].sort((a, b) => b.chance - a.chance);
  const pooled = [
    ...Map.groupBy(likeliestFirst, ({ candidate }) => `${candidate.action_sequence} ${candidate.owner}`).values(),
  ]
    .map((group) => ({
      candidate: (group[0] as (typeof group)[number]).candidate,
      chance: sum(group.map(({ chance }) => chance)),
    }))
    .sort((a, b) => b.chance - a.chance);
  // No ceiling is under one half, so none can change the order.
  return pooled.map(({ candidate, chance }) => ({
    ...candidate,
    confidence: candidate.confidence ?? Math.min(chance, weights[ceilingKey(candidate)] ?? USUAL_CEILING),
  }));
}
