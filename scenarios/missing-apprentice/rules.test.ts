import { describe, expect, it } from "vitest";
import { advance } from "../../core/episode/progress.ts";
import { walk } from "../../test/support/play.ts";
import { missingApprentice } from "./index.ts";
import { has, initialState } from "./state.ts";

const at = (zone, x, y) => (state) => state.zone === zone && state.x === x && state.y === y;
const START = initialState();
const AT_BAR = walk(at("taproom", 4, 2)).state;
const ASKED = walk((state) => state.dialogue?.line === "maud_asks").state;
const AT_WOLF = walk(at("wood", 3, 2)).state;
const ARMED_AT_WOLF = walk((state) => has(state, "item_spear"), at("wood", 3, 2)).state;
const FIGHTING = walk((state) => state.fight !== null).state;
const AT_FERRY = walk(at("green", 8, 2)).state;
const ATTACK = { action: "attack", target: "enemy_wolf" };

function act(from, ...requests) {
  let played = { progress: { state: from, actionsLeft: 100 } };
  for (const request of requests) played = advance(missingApprentice, played.progress, request);
  return { ...played.progress, ...played.response, view: missingApprentice.view(played.progress.state) };
}

it.each(
  [
    [START, {}, "validation", "missing_action"],
    [START, { action: "constructor" }, "validation", "unknown_action"],
    [START, { action: "move" }, "validation", "missing_parameter"],
    [START, { action: "move", direction: "up" }, "validation", "invalid_parameter"],
    [START, { action: "speak", target: 7 }, "validation", "invalid_parameter"],
    [START, { action: "observe", actor: "user" }, "validation", "actor_not_allowed"],
    [START, { action: "call_tool" }, "validation", "invalid_parameter"],
    [START, { action: "call_tool", name: "move", arguments: '{"direction": ' }, "validation", "invalid_arguments"],
    [START, { action: "call_tool", name: "observe", arguments: [] }, "validation", "invalid_arguments"],
    [ASKED, { action: "reply", target: "npc_barkeep", choice: "1" }, "validation", "invalid_parameter"],
    [ASKED, { action: "reply", target: "npc_barkeep", choice: 1.5 }, "validation", "invalid_parameter"],
    [START, { action: "attack", target: "enemy_wolf" }, "target", "unknown_target"],
    [START, { action: "attack", target: "npc_barkeep" }, "target", "wrong_target_type"],
    [START, { action: "pickup", target: "thing_slate" }, "target", "wrong_target_type"],
    [START, { action: "enter", target: "exit_north" }, "geometry", "out_of_reach"],
    [START, { action: "speak", target: "npc_carter" }, "geometry", "out_of_reach"],
    [AT_BAR, { action: "move", direction: "south" }, "geometry", "blocked"],
    [AT_WOLF, { action: "move", direction: "east" }, "geometry", "blocked"],
    [AT_FERRY, { action: "enter", target: "exit_ferry" }, "geometry", "exit_closed"],
    [AT_BAR, { action: "reply", target: "npc_barkeep", choice: 1 }, "dialogue", "no_open_dialogue"],
    [ASKED, { action: "reply", target: "npc_barkeep", choice: 0 }, "dialogue", "choice_not_offered"],
    [ASKED, { action: "reply", target: "npc_barkeep", choice: 3 }, "dialogue", "choice_not_offered"],
    [START, { action: "flee" }, "lifecycle", "not_in_fight"],
    [FIGHTING, { action: "move", direction: "south" }, "lifecycle", "in_fight"],
  ].map(([state, request, category, code]) => ({ state, request, category, code })),
)("refuses $request with $code", ({ state, request, category, code }) => {
  expect(act(state, request)).toMatchObject({ ok: false, failure: { category, code }, state });
});

it("gives the facts in a refusal", () => {
  expect(act(START, { action: "speak", target: "npc_barkeep" }).failure.message).toContain(
    "npc_barkeep is 3 cells away, at (4, 1)",
  );
});

it("refuses something hidden exactly as it refuses something made up", () => {
  const dark = walk(at("mill", 4, 2)).state;
  const refusal = (target) => JSON.stringify(act(dark, { action: "speak", target }).failure).replaceAll(target, "X");
  expect(refusal("npc_wren")).toBe(refusal("npc_robin"));
});

it.each(["observe", "inventory", "quests"])("%s changes nothing, even in a dialogue or a fight", (action) => {
  for (const state of [START, ASKED, FIGHTING]) expect(act(state, { action })).toMatchObject({ ok: true, state });
});

it.each([
  { action: "move", direction: "east", target: null, choice: null },
  { action: "move", direction: "east", reasoning: 7, usage: "much" },
  { action: "call_tool", name: "move", arguments: { direction: "east" } },
  { action: "call_tool", name: "move", arguments: '{"direction": "east"}' },
])("moves on %o", (request) => {
  expect(act(START, request).view.position).toEqual({ x: 3, y: 2 });
});

it("changes the zone by enter, and not by walking onto the exit", () => {
  const onExit = walk(at("taproom", 6, 0)).state;
  expect(act(onExit, { action: "move", direction: "north" }).failure.code).toBe("blocked");
  expect(act(onExit, { action: "enter", target: "exit_north" }).view.zone.id).toBe("green");
});

it("closes a dialogue when the player walks away", () => {
  expect(act(ASKED, { action: "move", direction: "west" }).view.dialogue).toBeNull();
});

it("moves an item from the ground to the inventory, where it can be examined", () => {
  const taken = act(walk(at("green", 3, 1)).state, { action: "pickup", target: "item_spear" });
  expect(taken.view.in_sight.map(({ id }) => id)).not.toContain("item_spear");
  expect(act(taken.state, { action: "inventory" }).result.items).toEqual([{ id: "item_spear", name: "A boar spear" }]);
  expect(act(taken.state, { action: "examine", target: "item_spear" }).result.text).toContain("ash");
});

describe("the wolf", () => {
  it("kills an unarmed player with an action that is still ok", () => {
    expect(act(AT_WOLF, ATTACK, ATTACK).view).toMatchObject({ health: { current: 4 }, fight: { health: 6 } });
    expect(act(AT_WOLF, ATTACK, ATTACK, ATTACK)).toMatchObject({
      ok: true,
      outcome: { status: "failed", reason: "player_died", failure: { category: "outcome" } },
    });
  });

  it("can be fled", () => {
    expect(act(AT_WOLF, ATTACK, { action: "flee" }).view).toMatchObject({
      fight: null,
      position: { x: 3, y: 3 },
      health: { current: 8 },
    });
  });

  it("falls to the spear, and leaves the way open", () => {
    const past = act(ARMED_AT_WOLF, ATTACK, ATTACK, { action: "move", direction: "east" });
    expect(past.view).toMatchObject({ fight: null, position: { x: 4, y: 2 }, health: { current: 8 } });
  });
});
