import { expect, it } from "vitest";
import { varyToRepeat } from "./vary.ts";

it.each([
  ["agent-url=https://a.test/one,https://a.test/two", "https://a.test/two"],
  ["--Agent_URL=https://a.test/one,https://a.test/two?code=hush", "THE SAME URLS"],
  ["agent-command=python a.py,python a.py --key hush", "THE SAME COMMANDS"],
])("repeats --vary %s without a key", (axis, shown) => {
  expect(varyToRepeat({ vary: [axis] })).toContain(shown);
  expect(varyToRepeat({ vary: [axis] })).not.toContain("hush");
});
