import type { ReplayedAction } from "../../core/episode/capabilities.ts";
import type { Finding } from "../../core/protocol/diagnosis.ts";
import { cellOf } from "./labels.ts";
import { keyOf } from "./search.ts";
import type { State } from "./state.ts";
import { describeMove } from "./wire.ts";
import { WORLD } from "./world.ts";

type Action = ReplayedAction<State>;

/** Three visits to one state are normal, since arriving and then looking around twice counts as three. */
const MIN_LOOP_VISITS = 4;
const MIN_REPEATS = 3;
const MAX_IDS_NAMED = 3;

const REAL_IDS = new Set([
  ...Object.keys(WORLD.items),
  ...WORLD.zones.flatMap(({ entities }) => entities.map(({ id }) => id)),
]);

/** Finds habits that waste actions, even in a run that passes. Each habit is reported at most once. */
export function findPatterns(actions: Action[]): Finding[] {
  return [loop(actions), repeatedRefusal(actions), inventedIds(actions)].filter((finding) => finding !== null);
}

function loop(actions: Action[]): Finding | null {
  const visits = largestGroup(
    actions.filter(({ response }) => response.ok),
    ({ after }) => keyOf(after),
  );
  const [first] = visits;
  if (!first || visits.length < MIN_LOOP_VISITS) return null;
  return pattern(
    "loop",
    visits,
    `The agent was at ${cellOf(first.after)} ${visits.length} times, with nothing changed.`,
  );
}

function repeatedRefusal(actions: Action[]): Finding | null {
  const codeOf = ({ response }: Action) => (response.ok ? null : response.failure.code);
  const repeats = largestGroup(actions.filter(codeOf), (action) => `${codeOf(action)} ${describeMove(action.request)}`);
  const [first] = repeats;
  if (!first || repeats.length < MIN_REPEATS) return null;
  const message = `"${describeMove(first.request)}" was refused ${repeats.length} times, with ${codeOf(first)}.`;
  return pattern("repeated_refusal", repeats, message);
}

function inventedIds(actions: Action[]): Finding | null {
  const inventedBy = ({ response }: Action) => {
    const target =
      response.ok || response.failure.code !== "unknown_target" ? null : String(response.failure.details.target);
    return target === null || REAL_IDS.has(target) ? null : target;
  };
  const invented = actions.filter((action) => inventedBy(action) !== null);
  if (invented.length === 0) return null;
  const ids = [...new Set(invented.map(inventedBy))];
  const named = ids
    .slice(0, MAX_IDS_NAMED)
    .map((id) => `"${id}"`)
    .join(", ");
  const more = ids.length > MAX_IDS_NAMED ? ` and ${ids.length - MAX_IDS_NAMED} more` : "";
  return pattern("invented_id", invented, `The agent named ${named}${more}, which the world does not have.`);
}

/** Returns the largest group of items that share a key. If groups tie, the earliest wins. */
export function largestGroup<Item>(items: Item[], key: (item: Item) => unknown): Item[] {
  return [...Map.groupBy(items, key).values()].reduce(
    (largest, group) => (group.length > largest.length ? group : largest),
    [],
  );
}

function pattern(code: string, actions: Action[], message: string): Finding {
  const action_sequences = actions.map(({ sequence }) => sequence);
  return {
    code,
    owner: "agent",
    action_sequence: action_sequences[0] ?? null,
    message,
    basis: "rule",
    details: { action_sequences },
  };
}
