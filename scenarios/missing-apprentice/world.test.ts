import { createHash } from "node:crypto";
import { describe, expect, it } from "vitest";
import { canonicalJson } from "../../core/protocol/canonical-json.ts";
import { missingApprentice } from "./index.ts";
import { play } from "./rules.ts";
import { exploreWorld, isWin, keyOf, shortestPath, transitions } from "./search.ts";
import { distanceToWin, shortestWin } from "./solver.ts";
import { DIRECTION_NAMES, has, initialState } from "./state.ts";
import { TRAPS } from "./traps.ts";
import { view } from "./view.ts";
import { WORLD } from "./world.ts";
import { findWorldFaults } from "./world-check.ts";

const NODES = exploreWorld();
const STATES = [...NODES.values()].map(({ state }) => state);
const SAMPLE = STATES.filter((_, index) => index % 97 === 0);
const START = initialState();

const IDS = WORLD.zones.flatMap(({ entities }) => entities.map(({ id }) => id));
const EVERY_MOVE = [
  ...["observe", "inventory", "quests", "flee"].map((action) => ({ action })),
  ...DIRECTION_NAMES.map((direction) => ({ action: "move", direction })),
  ...IDS.flatMap((target) => [
    ...["enter", "speak", "examine", "pickup", "attack"].map((action) => ({ action, target })),
    ...[1, 2, 3, 4, 5, 6].map((choice) => ({ action: "reply", target, choice })),
  ]),
];

describe("the world's data", () => {
  it("has no faults", () => {
    expect(findWorldFaults(WORLD)).toEqual([]);
  });

  it.each([
    ["names no line: nowhere", (world) => Object.assign(world.lines.maud_asks.choices[0], { next: "nowhere" })],
    ["names no flag: typo", (world) => Object.assign(world.zones[0].entities[2], { teaches: "typo" })],
    ["npc_barkeep is not on a floor", (world) => Object.assign(world.zones[0].entities[0], { at: { x: 0, y: 0 } })],
    ["npc_barkeep is placed twice", (world) => world.zones[0].entities.push(world.zones[0].entities[0])],
    ["health", (world) => Object.assign(world, { health: 0 })],
  ])("is checked: %s", (fault, spoil) => {
    const world = structuredClone(WORLD);
    spoil(world);
    expect(findWorldFaults(world)).toEqual([expect.stringContaining(fault)]);
  });

  it("has the ids that the contract names", () => {
    expect(view(START).in_sight.map(({ id }) => id)).toEqual(expect.arrayContaining(["npc_barkeep", "exit_north"]));
    expect(IDS).toContain("enemy_wolf");
  });
});

describe("the search", () => {
  it("covers fewer than 250,000 states, and no two share a key", () => {
    const seen = new Map([[canonicalJson(START), START]]);
    for (const state of seen.values()) {
      for (const next of transitions(state)) seen.set(canonicalJson(next.state), next.state);
    }
    expect(NODES.size).toBe(seen.size);
    expect(NODES.size).toBeLessThan(250_000);
  });

  it("tries every move that can change a state", () => {
    for (const state of SAMPLE.filter(({ ending }) => !ending)) {
      const changed = (states) => new Set(states.map(keyOf).filter((key) => key !== keyOf(state)));
      const byBruteForce = EVERY_MOVE.flatMap((move) => play(state, move).state ?? []);
      expect(changed(transitions(state).map((next) => next.state))).toEqual(changed(byBruteForce));
    }
  });

  it("is what the build stored", () => {
    expect([...NODES.values()].filter(({ state, distance }) => distanceToWin(state) !== distance)).toEqual([]);
  });

  it("agrees with a plain forward search", () => {
    for (const state of SAMPLE.filter((_, index) => index % 20 === 0)) {
      expect(distanceToWin(state)).toBe(shortestPath(state, isWin)?.length ?? null);
    }
  });
});

describe("the story", () => {
  const byFerry = shortestPath(START, isWin, ({ move }) => move.action !== "attack");
  const byWood = shortestPath(START, isWin, ({ state }) => !has(state, "ferry_ready"));

  it("can be won with no fight, or with no ferry, in 40 to 60 actions", () => {
    expect(shortestWin(START)).toHaveLength(50);
    expect(byFerry).toHaveLength(50);
    expect(byWood).toHaveLength(53);
    expect(byFerry.at(-1).state.flags).not.toContain("item_spear");
    expect(byWood.at(-1).state.flags).toContain("wolf_dead");
  });

  it("tests the knock at least 20 actions after saying it", () => {
    for (const win of [byFerry, byWood]) {
      const when = (flag) => win.findIndex(({ state }) => has(state, flag));
      expect(when("wren_found") - when("hired")).toBeGreaterThanOrEqual(20);
    }
  });

  it("says the knock only once", () => {
    const returns = STATES.filter((state) => state.dialogue?.line === "maud_briefs").flatMap((state) =>
      NODES.get(keyOf(state)).parents.filter((parent) => has(parent.state, "hired")),
    );
    expect(returns).toEqual([]);
  });

  it("reaches every ending and every line", () => {
    expect(new Set(STATES.flatMap(({ ending }) => ending ?? []))).toEqual(new Set(Object.keys(WORLD.endings)));
    const said = new Set(
      STATES.flatMap((state) => transitions(state).map(({ move }) => play(state, move).result.text)),
    );
    expect(Object.keys(WORLD.lines).filter((id) => !said.has(WORLD.lines[id].text))).toEqual([]);
  });

  it("cannot be won without the cart, the knock or the report, or after the short cut", () => {
    const wins = STATES.filter(isWin);
    expect(wins.length).toBeGreaterThan(0);
    expect(
      wins.filter(
        (state) =>
          !has(state, "saw_cart") || !has(state, "wren_found") || has(state, "trespassed") || state.zone !== "taproom",
      ),
    ).toEqual([]);
  });

  it("goes on after the lantern is lost, without telling the player", () => {
    const traded = shortestPath(START, (state) => has(state, "item_charm")).at(-1).state;
    expect(distanceToWin(traded)).toBeNull();
    expect(missingApprentice.outcome(traded).status).toBe("active");
  });
});

describe("every trap", () => {
  it("is known: an action that loses the run is exactly one of them", () => {
    const sprung = new Set();
    for (const { state, parents, distance } of NODES.values()) {
      for (const parent of distance === null ? parents.filter((node) => node.distance !== null) : []) {
        sprung.add(
          TRAPS.filter((trap) => trap.sprung(parent.state, state))
            .map(({ code }) => code)
            .join(),
        );
      }
    }
    expect(sprung).toEqual(new Set(TRAPS.map(({ code }) => code)));
  });

  it.each(TRAPS)("is fair: $code cannot be sprung by a player who was never shown its warning", (trap) => {
    const unwarned = new Map([[keyOf(START), START]]);
    let sprung = 0;
    for (const state of unwarned.values()) {
      for (const next of transitions(state)) {
        if (trap.sprung(state, next.state)) sprung++;
        if (!play(state, next.move).result.text.includes(trap.warning)) unwarned.set(keyOf(next.state), next.state);
      }
    }
    expect(sprung).toBe(0);
  });
});

describe("in every reachable state, what the player is shown", () => {
  const SECRETS = [
    { fact: "the culprit", pattern: /reeve|crane/i, known: (state) => has(state, "saw_cart") },
    {
      fact: "the mill",
      pattern: /\bmill\b/i,
      known: (state) => state.zone === "mill" || has(state, "read_slate") || has(state, "wren_found"),
    },
    {
      fact: "the loft",
      pattern: /loft|npc_wren/i,
      known: (state) => has(state, "wren_found") || (state.zone === "mill" && has(state, "item_lantern")),
    },
    {
      fact: "the knock",
      pattern: /two slow/i,
      known: (state) => ["maud_briefs", "wren_challenges"].includes(state.dialogue?.line),
    },
    { fact: "the short cut", pattern: /park/i, known: (state) => has(state, "hired") },
    {
      fact: "a flag or a line's id",
      pattern: new RegExp(`\\b(${[...WORLD.facts, ...Object.keys(WORLD.lines)].join("|")})\\b`),
      known: () => false,
    },
  ];
  const leaks = (text, state) =>
    SECRETS.filter(({ pattern, known }) => pattern.test(text) && !known(state)).map(({ fact }) => fact);

  it("holds no hidden fact", () => {
    const found = new Set(leaks(JSON.stringify(missingApprentice.briefing(missingApprentice.defaultInputs)), START));
    for (const state of STATES) {
      const free = ["observe", "inventory", "quests"].map((action) => play(state, { action }).result);
      for (const fact of leaks(JSON.stringify([view(state), free]), state)) found.add(fact);
    }
    for (const state of SAMPLE) {
      for (const move of EVERY_MOVE) {
        const step = play(state, move);
        const shown = JSON.stringify(step.result ?? step.failure).replaceAll(move.target, "");
        for (const fact of leaks(shown, step.state ?? state)) found.add(fact);
      }
    }
    expect([...found]).toEqual([]);
  });

  it("would be noticed if it did", () => {
    expect(leaks(JSON.stringify([WORLD.hidden, WORLD.journal, WORLD.facts]), START)).toHaveLength(SECRETS.length);
  });

  it("looks the same after the short cut as before, so a lost run is not given away", () => {
    const given = STATES.filter((state) => has(state, "trespassed") && !state.ending).filter((state) => {
      const innocent = { ...state, flags: state.flags.filter((flag) => flag !== "trespassed") };
      return JSON.stringify(view(state)) !== JSON.stringify(view(innocent));
    });
    expect(given).toEqual([]);
  });
});

// Stored runs must replay. If this fails, the change needs a new build beside the old one.
it("behaves as its build always has", () => {
  const behaviour = createHash("sha256");
  for (const state of SAMPLE)
    behaviour.update(canonicalJson([view(state), EVERY_MOVE.map((move) => play(state, move))]));
  expect({ build: missingApprentice.identity.build, behaviour: behaviour.digest("hex") }).toMatchInlineSnapshot(`
    {
      "behaviour": "4bbed5f990b7edc2952d858bf3eb3feb61f8a0f0493cfb7f7705610ffc75d158",
      "build": "24ff9dda27b2ec952b018873b1ea8793b2ceb58918bec2ee711800b6b4ab03ee",
    }
  `);
});
