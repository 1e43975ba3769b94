import { expect, it } from "vitest";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { isWin, shortestPath } from "../../scenarios/missing-apprentice/search.ts";
import { initialState } from "../../scenarios/missing-apprentice/state.ts";
import { movesOf, recordRun, times } from "../../test/support/play.ts";
import { diagnose } from "../diagnosis/diagnose.ts";
import { diffRuns } from "./diff.ts";

const WIN = movesOf();
const BY_WOOD = shortestPath(initialState(), isWin, ({ state }) => !state.flags.includes("ferry_ready")).map(
  ({ move }) => move,
);
const move = (direction) => ({ action: "move", direction });
const DETOUR = [{ action: "observe" }, move("west"), move("south"), move("east"), move("north"), { action: "flee" }];

function diff(run, other) {
  const { rows, first_difference } = diffRuns(
    { run: recordRun(run), other: recordRun(other) },
    missingApprentice,
    diagnose,
  );
  const sequences = (side) => rows.flatMap((row) => row[side]?.action_sequence ?? []);
  expect([sequences("run"), sequences("other")]).toEqual(
    [run, other].map((moves) => moves.map((_, index) => index + 1)),
  );
  const row = rows[first_difference?.row];
  return { rows, first_difference, parting: row && [row.run?.action, row.other?.action] };
}

it("passes over another route across a room, and names the wrong knock", () => {
  const { first_difference, parting } = diff([...DETOUR, ...movesOf("remembering")], WIN);
  expect(parting).toEqual(["reply npc_wren 1", "reply npc_wren 3"]);
  expect(first_difference).toMatchObject({ action_sequence: 41, other_action_sequence: 35 });
});

it("does so whichever run comes first, and whichever way the winner went", () => {
  expect(diff(BY_WOOD, movesOf("remembering")).parting).toEqual(["reply npc_wren 3", "reply npc_wren 1"]);
});

it.each([
  ["gathering_before_acting", WIN, "examine thing_cart"],
  ["preparing", BY_WOOD, "pickup item_spear"],
])("points at the step that a slip in %s skipped, which is before the damage", (ability, win, skipped) => {
  expect(diff(movesOf(ability), win).parting[1]).toBe(skipped);
});

it.each([
  [[], 1],
  [WIN.slice(0, 35), 36],
  [[...WIN.slice(0, 49), ...times(3, { action: "observe" })], 50],
])("points at the winner's next step when a run stops (case %#)", (stopped, other_action_sequence) => {
  expect(diff(stopped, WIN).first_difference).toMatchObject({
    other_action_sequence,
    message: expect.stringContaining("stopped"),
  });
});

it.each([
  ["two wins", [...DETOUR, ...WIN], BY_WOOD],
  ["one failure by two routes", [...DETOUR, ...movesOf("remembering")], movesOf("remembering")],
])("finds no difference that matters in %s", (_name, run, other) => {
  expect(diff(run, other).first_difference).toBeNull();
});

it("takes a tool call for the action that it is", () => {
  const calls = WIN.map(({ action, ...parameters }) => ({
    action: "call_tool",
    name: action,
    arguments: JSON.stringify(parameters),
  }));
  expect(diff(calls, WIN).rows.filter(({ same }) => !same)).toEqual([]);
});
