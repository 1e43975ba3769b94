import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import { sha256Hex } from "../protocol/digest.ts";

export type Random = () => number;

/** Like Math.random, but the same text gives the same numbers. */
export function seededRandom(seed: string): Random {
  const hex = sha256Hex(seed);
  const generator = xoroshiro128plusFromState(
    [0, 8, 16, 24].map((at) => Number.parseInt(hex.slice(at, at + 8), 16) | 0),
  );
  return () => uniformFloat64(generator);
}

/** Draws up to `count` options without replacement. */
export function sample<T>(random: Random, options: readonly T[], count: number): T[] {
  const remaining = [...options];
  return options.slice(0, count).flatMap(() => remaining.splice(Math.floor(random() * remaining.length), 1));
}

export function pick<T>(random: Random, options: readonly T[]): T | undefined {
  return options[Math.floor(random() * options.length)];
}
