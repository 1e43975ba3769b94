import type { Node } from "./search.ts";

/**
 * Holds the winnable states in key order, each with its distance to a win. To keep the table small, a key is stored as
 * its gap from the previous key.
 */
export interface DistanceTable {
  gaps: number[];
  distances: number[];
}

export function packDistances(nodes: Map<number, Node>): DistanceTable {
  const table: DistanceTable = { gaps: [], distances: [] };
  let previous = 0;
  for (const [key, { distance }] of [...nodes].sort(([a], [b]) => a - b)) {
    if (distance === null) continue;
    table.gaps.push(key - previous);
    table.distances.push(distance);
    previous = key;
  }
  return table;
}

export function unpackDistances({ gaps, distances }: DistanceTable): Map<number, number> {
  let key = 0;
  return new Map(
    distances.map((distance, index) => {
      key += gaps[index] ?? 0;
      return [key, distance];
    }),
  );
}
