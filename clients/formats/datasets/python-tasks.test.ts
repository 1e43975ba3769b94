import { expect, it } from "vitest";
import { dumps } from "../../../scenarios/tau/python/json.ts";
import { readPythonTasks } from "./python-tasks.ts";

it("reads a task file as upstream writes it, and as a formatter or a person might", () => {
  const source = String.raw`"""Our tasks."""
from tau_bench.types import Task, Action

TASKS: list[Task] = [
    Task(  # the first
        user_id='pat_roe_1',
        instruction=("Say \"hi\".\n" r"\d" '''
caf\xe9\u0021'''),
        actions=[Action(name="pay", kwargs={"9": -5, "1": 10.0, "ids": ("a",), "more": [True, None, 1_000],},)],
        outputs=[],
    ),
]
`;
  expect(dumps(readPythonTasks(source))).toBe(
    String.raw`[{"user_id": "pat_roe_1", "instruction": "Say \"hi\".\n\\d\ncaf\u00e9!", "actions": [{"name": "pay", "kwargs": {"9": -5, "1": 10.0, "ids": ["a"], "more": [true, null, 1000]}}], "outputs": []}]`,
  );
});

it.each([
  ['TASKS = [Task(user_id=__import__("os").getcwd())]', "has code", "line 1, column 23"],
  ['TASKS = []\nprint("hi")', "has code", "line 2, column 1"],
  ["TASKS = [Task(outputs=[1 + 1])]", "has code", "column 24"],
  ['TASKS = [Task(instruction=f"{secret}")]', "has code", "column 27"],
  ["TASKS = [Task() for _ in range(9)]", "has code", "column 9"],
  ['TASKS = [{**other, "a": 1}]', "has code", "column 11"],
  ["TASKS = [] + MORE", "has code", "column 9"],
  ['TASKS = [Task("pat")]', "no name", "column 15"],
  ['TASKS = [\n  Task(user_id="pat', "cut short", "line 2"],
  ["import os", "does not assign", "line 1"],
])("refuses %j, and says where", (source, cause, place) => {
  expect(() => readPythonTasks(source)).toThrow(new RegExp(`${cause}.*${place}`));
});
