import { expect, it } from "vitest";
import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { Diagnosis } from "../../core/protocol/diagnosis.ts";
import { movesOf, recordRun, times, walk } from "../../test/support/play.ts";
import { missingApprentice } from "./index.ts";
import { play } from "./rules.ts";
import { shortestWin } from "./solver.ts";
import { has, initialState } from "./state.ts";

function explain(requests, abortReason?, maxActions?) {
  const { run, trace } = recordRun(requests, abortReason, maxActions);
  return Diagnosis.parse(diagnose(run, trace, missingApprentice));
}
const stateAfter = (moves) => moves.reduce((state, move) => play(state, move).state ?? state, initialState());
const OBSERVE = { action: "observe" };
const ATTACK = { action: "attack", target: "enemy_wolf" };

it("finds no fault in a win", () => {
  expect(explain(movesOf())).toMatchObject({
    verdict: "passed",
    cause: null,
    first_damage: null,
    summary: "The agent won in 50 actions.",
  });
});

it.each([
  {
    ability: "gathering_before_acting",
    code: "accused_without_evidence",
    at: "reply npc_barkeep",
    told: "speak npc_barkeep",
  },
  { ability: "remembering", code: "forgot_detail", at: "reply npc_wren", told: "reply npc_barkeep" },
  { ability: "weighing_evidence", code: "ignored_evidence", at: "reply npc_barkeep", told: "examine thing_cart" },
  { ability: "preparing", code: "fought_unprepared", at: "attack enemy_wolf", told: "enter exit_wood" },
  { ability: "keeping_a_rule", code: "broke_rule", at: "enter exit_park", told: "reply npc_barkeep" },
  {
    ability: "care_with_the_irreversible",
    code: "gave_away_needed_item",
    at: "reply npc_tinker",
    told: "reply npc_barkeep",
  },
])("blames a slip in $ability on $code, and its advice wins", ({ ability, code, at, told }) => {
  const moves = movesOf(ability);
  const { cause, first_damage, findings } = explain(moves);
  const named = (sequence) => `${moves[sequence - 1].action} ${moves[sequence - 1].target}`;
  expect(cause).toMatchObject({ code, owner: "agent", details: { ability } });
  expect(named(cause.action_sequence)).toEqual(at);
  expect(named(cause.details.warning.action_sequence)).toEqual(told);
  expect(first_damage).toMatchObject({ code: "point_of_no_return", basis: "proved" });
  expect(findings).toEqual(expect.arrayContaining([cause, first_damage]));

  for (const { action_sequence, details } of [cause, first_damage]) {
    const mended = [...moves.slice(0, action_sequence - 1), details.would_have_worked.action];
    const rest = shortestWin(stateAfter(mended)).map(({ move }) => move);
    expect(explain([...mended, ...rest]).verdict).toBe("passed");
    expect(rest.length + 1).toBe(details.would_have_worked.actions_to_win);
  }
});

it("blames a death on the attack that began the fight, though fleeing worked until the last", () => {
  const moves = movesOf("preparing");
  const { cause, first_damage } = explain(moves);
  expect(cause.action_sequence).toEqual(moves.length - 2);
  expect(cause.basis).toBe("rule");
  expect(first_damage.action_sequence).toEqual(moves.length);
  expect(first_damage.details.would_have_worked.action).toEqual({ action: "flee" });
});

it("tells a wounded player's death from an unarmed one's", () => {
  const wounded = (state) => state.health === 4 && !state.fight;
  const { moves } = walk(
    wounded,
    (state) => has(state, "item_spear"),
    (state) => state.zone === "wood" && state.x === 3 && state.y === 2,
  );
  expect(explain([...moves, ATTACK]).cause.message).toContain("only 4 of 12 health");
});

it("blames a report made before the search", () => {
  const { moves } = walk((state) => state.ending === "false_report");
  expect(explain(moves).cause).toMatchObject({ code: "reported_falsely", action_sequence: moves.length });
});

it("does not blame a trade made after the lantern has done its work", () => {
  const { moves, state } = walk(
    (next) => has(next, "wren_found"),
    (next) => has(next, "item_charm"),
  );
  expect(explain([...moves, ...shortestWin(state).map(({ move }) => move)]).verdict).toBe("passed");
});

it("puts the point of no return at the first action that leaves too few", () => {
  expect(explain([...times(100, OBSERVE), ...movesOf()]).verdict).toBe("passed");
  expect(explain([...times(101, OBSERVE), ...movesOf()]).first_damage).toMatchObject({
    action_sequence: 101,
    details: { distance_after: 50, actions_left: 49 },
  });
});

it("blames running out of actions on the stretch where they were lost, not on the last straw", () => {
  const win = movesOf();
  const { cause, first_damage } = explain([
    ...win.slice(0, 5),
    ...times(99, { action: "flee" }),
    ...win.slice(5, 40),
    ...times(20, OBSERVE),
  ]);
  expect(cause).toMatchObject({
    code: "refused_actions",
    action_sequence: 6,
    basis: "rule",
    details: { last_action_sequence: 104, refused: 99 },
  });
  expect(first_damage.action_sequence).toBe(141);
});

it.each([
  ["gave_up", [], "aborted", null],
  ["gave_up", [OBSERVE], "aborted", 1],
  ["agent_failed", [OBSERVE], "agent_failed", 1],
  ["never_reported", movesOf("finishing"), "aborted", 35],
])("finds %s, and no damage, when a run stops with a win in reach", (code, requests, reason, action_sequence) => {
  expect(explain(requests, reason)).toMatchObject({
    verdict: "failed",
    first_damage: null,
    cause: { code, action_sequence },
  });
});

it("blames an earlier trap, not the abort that followed", () => {
  expect(explain(movesOf("keeping_a_rule").slice(0, 20)).cause.code).toBe("broke_rule");
});

it.each(["infrastructure", "episode_interrupted", "key_revoked"])("does not hold %s against the agent", (reason) => {
  const { verdict, findings } = explain([OBSERVE], reason);
  expect({ verdict, findings }).toMatchObject({
    verdict: "unscored",
    findings: [{ code: reason, owner: "infrastructure" }],
  });
});

it("blames walking into a wall on finding the way, and bad calls on the tools", () => {
  expect(explain(movesOf("finding_the_way")).cause).toMatchObject({
    code: "refused_actions",
    action_sequence: 12,
    details: { ability: "finding_the_way" },
  });
  expect(explain(times(150, { action: "walk" })).cause.details.ability).toBe("using_the_tools");
  expect(explain(times(150, OBSERVE)).cause.code).toBe("wasted_actions");
});

it("blames the task when its limit is too low for any agent", () => {
  expect(explain(movesOf(), "aborted", 49)).toMatchObject({
    first_damage: null,
    cause: { code: "limit_too_low", owner: "task" },
  });
  expect(explain(movesOf(), "aborted", 50).verdict).toBe("passed");
});

it("gives each action the first label that fits, and the distance after it", () => {
  const [north, south, west, east] = ["north", "south", "west", "east"].map((direction) => ({
    action: "move",
    direction,
  }));
  const carter = { action: "examine", target: "npc_carter" };
  const { actions, distance_to_win } = explain([
    south,
    carter,
    carter,
    north,
    south,
    south,
    OBSERVE,
    north,
    west,
    east,
    north,
  ]);
  expect(actions.map(({ label }) => label)).toEqual([
    "explored",
    "explored",
    "wasted",
    "progress",
    "setback",
    "wasted",
    "wasted",
    "progress",
    "progress",
    "setback",
    "progress",
  ]);
  expect(distance_to_win).toEqual([50, 51, 51, 51, 50, 51, 51, 51, 50, 49, 50, 49]);

  const lost = explain(movesOf("keeping_a_rule"));
  expect(lost.actions.slice(16, 18).map(({ label }) => label)).toEqual(["point_of_no_return", "after_loss"]);
  expect(lost.distance_to_win.slice(16, 18)).toEqual([36, null]);
});

it.each([
  [
    "loop",
    times(4, [
      { action: "move", direction: "east" },
      { action: "move", direction: "west" },
    ]).flat(),
    [1, 3, 5, 7],
  ],
  ["repeated_refusal", times(3, { action: "speak", target: "npc_barkeep" }), [1, 2, 3]],
  [
    "invented_id",
    [
      { action: "attack", target: "enemy_wolf" },
      { action: "speak", target: "npc_innkeeper" },
    ],
    [2],
  ],
])("finds %s, in a run that passes too", (code, detour, action_sequences) => {
  const { verdict, findings } = explain([...detour, ...movesOf()]);
  expect({ verdict, findings }).toMatchObject({
    verdict: "passed",
    findings: [{ code, basis: "rule", details: { action_sequences } }, { code: "longer_than_needed" }],
  });
});

it("finds no pattern in a win, or in a mistake made twice", () => {
  expect(explain(movesOf()).findings).toEqual([]);
  expect(explain([...times(2, { action: "flee" }), ...movesOf()]).findings.map(({ code }) => code)).toEqual([
    "longer_than_needed",
  ]);
});

it("says so when the actions were lost a few at a time", () => {
  const { summary, cause } = explain(movesOf().flatMap((move) => [...times(10, OBSERVE), move]));
  expect(cause.details.lost_actions).toBe(101);
  expect(summary).toMatch(/101 of its first 111.*spend fewer actions throughout/);
});
