import { expect, it } from "vitest";
import { z } from "zod";
import { findSchemaFault } from "./schema-fault.ts";

const Item = z.strictObject({
  name: z.string().min(1).max(5),
  reward: z.number().optional(),
  trial: z.int().min(0).optional(),
  side: z.enum(["agent", "user"]).optional(),
  calls: z.array(z.object({ tool: z.string() })).optional(),
  wish: z.union([z.string(), z.object({ why: z.string() })]).optional(),
  day: z.iso.date("expected a date such as 2025-02-25").optional(),
  splits: z.record(z.string().regex(/^[a-z]+$/, "expected lower-case letters"), z.null()).optional(),
});

it.each([
  [{}, null],
  [{ name: undefined }, 'task 3 has no "name"'],
  [{ calls: [{ tool: "a" }, {}] }, 'task 3 has no "tool" in "calls[1]"'],
  [{ reward: "1" }, 'in task 3, "reward" should be a number, and is text'],
  [{ reward: Number.NaN }, 'in task 3, "reward" should be a number, and is NaN'],
  [{ trial: 1.5 }, 'in task 3, "trial" should be a whole number, and is 1.5'],
  [{ trial: -1 }, 'in task 3, "trial" should be at least 0'],
  [{ name: "" }, 'in task 3, "name" should not be empty'],
  [{ name: "abcdef" }, 'in task 3, "name" should have at most 5 characters'],
  [{ side: "\u001b[2J" }, 'in task 3, "side" should be "agent" or "user", and is "\\u001b[2J"'],
  [{ wish: [] }, 'in task 3, "wish" should be text or an object, and is a list'],
  [{ wish: { why: null } }, 'in task 3, "wish.why" should be text, and is null'],
  [{ day: "25/02/2025" }, 'in task 3, "day" should be a date such as 2025-02-25'],
  [{ splits: { Dev: null } }, 'in task 3, "splits" has the name "Dev", which should be lower-case letters'],
  [{ nmae: "a" }, 'task 3 has the unknown field "nmae". Remove it, or check its spelling'],
])("words what is wrong with %j", (change, expected) => {
  expect(findSchemaFault(Item, { name: "a", ...change }, "task 3")).toBe(expected);
});

it("speaks of a value with no name as it", () => {
  expect(findSchemaFault(Item, [])).toBe("it should be an object, and is a list");
  expect(findSchemaFault(Item, { name: 1 })).toBe('"name" should be text, and is a number');
});
