import { expect, it } from "vitest";
import { missingApprentice } from "../../scenarios/missing-apprentice/index.ts";
import { isWin, shortestPath } from "../../scenarios/missing-apprentice/search.ts";
import { initialState } from "../../scenarios/missing-apprentice/state.ts";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { loadDataset } from "../../scenarios/tau/dataset.ts";
import { customerService } from "../../scenarios/tau/scenario.ts";
import { movesOf, recordOn, recordRun, times } from "../../test/support/play.ts";
import { BYE, calls, hears, says } from "../../test/support/service.ts";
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
])("points at the winner's next step when a run stops (case %#)", (stopped, other_action_sequence) => {
  expect(diff(stopped, WIN).first_difference).toMatchObject({
    other_action_sequence,
    message: expect.stringContaining("stopped"),
  });
});

it("does not say that a run stopped where it went on", () => {
  expect(diff([...WIN.slice(0, 49), ...times(3, { action: "observe" })], WIN).first_difference).toMatchObject({
    other_action_sequence: 50,
    message: expect.stringMatching(/^From where they part, \w+ took 3 more actions and \w+ took 1\./),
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

const ASK = hears("Please cancel #W2611340. I ordered it by mistake.");
const LOOK = calls("get_order_details", { order_id: "#W2611340" });
const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
const SERVED = [ASK, LOOK, CANCEL, says("It is cancelled."), BYE];
const smallTalk = (...topics) => topics.flatMap((topic) => [says(`Let me see about ${topic}.`), hears("Fine.")]);

function serviceDiff(failing, passing = SERVED) {
  const domain = findDomain("retail");
  const scenario = customerService(domain, loadDataset({ id: "ds_test", content: domain.sample() }));
  const inputs = { ...scenario.defaultInputs, task_id: "0", max_actions: 6, user: { kind: "recorded" } };
  const [run, other] = Object.entries({ failing, passing }).map(([id, moves]) => {
    const evidence = recordOn(scenario, inputs, moves);
    return { ...evidence, run: { ...evidence.run, id } };
  });
  return diffRuns({ run, other }, scenario, diagnose);
}

it("says how long a conversation went on, when it made the winner's changes and then ran out of actions", () => {
  const { first_difference } = serviceDiff([ASK, LOOK, CANCEL, ...smallTalk("tax", "post", "stock", "gifts")]);
  expect(first_difference).toMatchObject({
    action_sequence: 4,
    message: expect.stringMatching(/^From where they part, failing took 8 more actions and passing took 2\./),
  });
});

it("names the change that an unfinished conversation never made", () => {
  expect(
    serviceDiff([ASK, LOOK, ...smallTalk("tax", "post", "stock", "gifts", "hours")]).first_difference,
  ).toMatchObject({
    other_action_sequence: 3,
    message: expect.stringMatching(/^Only passing did "cancel_pending_order #W2611340 ordered by mistake"/),
  });
});

it("does not give the customer's words as what the other agent did instead", () => {
  const escalate = calls("transfer_to_human_agents", { summary: "Wants to cancel." });
  const { rows, first_difference } = serviceDiff([ASK, LOOK, escalate], [ASK, ...smallTalk("it"), ...SERVED.slice(2)]);
  expect(rows[first_difference.row].other.action).toBe("respond Fine.");
  expect(first_difference.message).not.toContain("There,");
});

it("compares the whole of two actions, in whatever order their arguments came", () => {
  const opening = "Thank you for waiting. ".repeat(4);
  const reordered = calls("cancel_pending_order", { reason: "ordered by mistake", order_id: "#W2611340" });
  const { rows } = serviceDiff([ASK, reordered, says(`${opening}No.`)], [ASK, CANCEL, says(`${opening}Yes.`)]);
  expect(rows.map(({ same }) => same)).toEqual([true, true, false]);
});
