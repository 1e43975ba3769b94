import { expect, it } from "vitest";
import { initialState } from "../../../scenarios/missing-apprentice/state.ts";
import { view } from "../../../scenarios/missing-apprentice/view.ts";
import { readInput } from "./input.ts";

const START = view(initialState());
const TALKING = view({
  ...initialState(),
  x: 4,
  flags: ["item_lantern"],
  dialogue: { person: "npc_barkeep", line: "maud_asks" },
});

it.each([
  ["E", START, { action: "move", direction: "east" }],
  [" go north\r", START, { action: "move", direction: "north" }],
  ["talk to Maud", START, { action: "speak", target: "npc_barkeep" }],
  ["look at the slate", START, { action: "examine", target: "thing_slate" }],
  ["enter", START, { action: "enter", target: "exit_north" }],
  ["look", START, { action: "observe" }],
  ["speak", TALKING, { action: "speak", target: "npc_barkeep" }],
  ["x lantern", TALKING, { action: "examine", target: "item_lantern" }],
  ["2", TALKING, { action: "reply", target: "npc_barkeep", choice: 2 }],
])("reads %j", (line, seen, action) => {
  expect(readInput(line, seen)).toEqual({ action });
});

it.each([
  ["speak", "Which one? npc_barkeep, npc_carter"],
  ["attack", "nothing here to attack"],
  ["1", "Speak to someone first"],
  ["constructor", "not a command"],
])("answers %j with a hint", (line, hint) => {
  expect(readInput(line, START).hint).toContain(hint);
});
