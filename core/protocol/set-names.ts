import { INSTRUCTIONS_SETTING } from "./instructions.ts";
import type { Conditions } from "./report.ts";
import { ARM_SETTING, RETEST_SETTING } from "./trial-set.ts";
import { clipped } from "./wording.ts";

/** A trial set, or a comparison's side with its conditions spread out. */
type NamedSet = Omit<Conditions, "played_by"> & { id: string; label: string; trials?: number };

const VALUE_CHARS = 40;
const HASH_CHARS = 8;
const SHORT_ID_CHARS = 12;
/** These differ between sets that a builder thinks of as the same, so they name a set only if nothing else does. */
const INCIDENTAL = ["client_version", "seed"];
/** These are the lab's own bookkeeping, and say no more than an id. */
const UNTELLING = ["source_sha256", RETEST_SETTING, ARM_SETTING, "fault_revision"];

/**
 * Names each set by its label. Sets that share a label also get just enough of what differs to tell them apart, as in
 * "flaky, slip_rate=0.3", or else the start of their ids.
 */
export function setNames(sets: readonly NamedSet[]): Map<string, string> {
  const distinct = [
    ...new Map(sets.map((set) => [set.id, { id: set.id, name: set.label, facts: factsOf(set) }])).values(),
  ];
  const named = [...Map.groupBy(distinct, ({ name }) => name).values()].flatMap(toldApart);
  const namesakes = Map.groupBy(named, ({ name }) => name);
  return new Map(
    named.map(({ id, name }) => [
      id,
      namesakes.get(name)?.length === 1 ? name : `${name}, ${id.slice(0, SHORT_ID_CHARS)}`,
    ]),
  );
}

interface Candidate {
  id: string;
  name: string;
  facts: Map<string, string>;
}

/** Splits the sets by the first fact that differs, and then each part by the next. */
function toldApart(sets: Candidate[]): Candidate[] {
  const differing = [...new Set(sets.flatMap(({ facts }) => [...facts.keys()]))].filter(
    (fact) => new Set(sets.map(({ facts }) => facts.get(fact))).size > 1,
  );
  const fact = differing.find((one) => !INCIDENTAL.includes(one)) ?? differing[0];
  if (fact === undefined) return sets;
  return [...Map.groupBy(sets, ({ facts }) => facts.get(fact))].flatMap(([value, alike]) =>
    toldApart(alike.map((set) => (value === undefined ? set : { ...set, name: `${set.name}, ${fact}=${value}` }))),
  );
}

function factsOf(set: NamedSet): Map<string, string> {
  const { [INSTRUCTIONS_SETTING]: instructions, ...settings } = set.settings;
  const facts = [
    ["scenario", set.scenario.id],
    ...Object.entries(set.agent_metadata),
    ["instructions", instructions?.slice(0, HASH_CHARS)],
    ...Object.entries(settings),
    ...Object.entries(set.stress ?? {}),
    ...Object.entries(set.user ?? {}).map(([name, value]) => [`user_${name}`, value]),
    ["dataset", set.dataset],
    ["split", set.split],
    ["max_actions", set.max_actions],
    ["tasks", set.task_ids.length],
    ["task_ids", set.task_ids.toSorted()],
    ["trials", set.trials],
  ] as [name: string, value: unknown][];
  return new Map(
    facts
      .filter(([name, value]) => value !== undefined && value !== null && !UNTELLING.includes(name))
      .map(([name, value]) => [name, clipped(String(value), VALUE_CHARS)]),
  );
}
