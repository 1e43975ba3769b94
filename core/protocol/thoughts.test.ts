import { expect, it } from "vitest";
import { splitThought } from "./thoughts.ts";

it.each([
  [" Plain text. ", " Plain text. ", ""],
  ["<think>It is 4.</think>\nSorry.", "Sorry.", "It is 4."],
  ["Well, <THINKING>4</THINKING>no.", "Well, no.", "4"],
  ["<think>One.</think>A<think>Two.</think>B", "AB", "One.\n\nTwo."],
  ["<think>It was cut off at 4", "", "It was cut off at 4"],
  ["The template opened it: 4.</think>Sorry.", "Sorry.", "The template opened it: 4."],
  ["<think>I wrote </think> and 4.</think>Sorry.", "Sorry.", "I wrote\n\nand 4."],
  ["<think>Not [/THINK] yet: 4.</think>Sorry.", "Sorry.", "Not [/THINK] yet: 4."],
  ["<thinking>Mismatched: 4.</think>Sorry.", "Sorry.", "Mismatched: 4."],
  ["[THINK]4[/THINK]Sorry.", "Sorry.", "4"],
  ["◁think▷4◁/think▷Sorry.", "Sorry.", "4"],
  ["<|channel|>analysis<|message|>4<|channel|>final<|message|>Sorry.", "Sorry.", "4"],
  ["analysisIt is 4.assistantfinalSorry.", "Sorry.", "analysisIt is 4."],
  ["I think <b>so</b>.", "I think <b>so</b>.", ""],
])("reads %j as the speech %j", (text, speech, thought) => {
  expect(splitThought(text)).toEqual({ speech, thought });
});
