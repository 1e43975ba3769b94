import { expect, it } from "vitest";
import { isSuitable } from "./find-node.js";

it.each([
  ["v20.20.2", false],
  ["v22.18.0", false],
  ["v22.19.0", true],
  ["v23.11.0", false],
  ["v24.0.0", true],
  ["v26.10.0", true],
])("takes Node %s: %s", (version, suitable) => {
  expect(isSuitable(version)).toBe(suitable);
});
