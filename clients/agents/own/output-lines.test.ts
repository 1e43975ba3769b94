import { once } from "node:events";
import { Readable } from "node:stream";
import { expect, it } from "vitest";
import { readMaskedLines } from "./output-lines.ts";

async function linesOf(...chunks) {
  const input = Readable.from(chunks);
  const lines = [];
  readMaskedLines(input, ["unshapedmodelkey"], (line) => lines.push(line));
  await once(input, "end");
  return lines;
}

it("splits and masks lines wherever the chunks end", async () => {
  expect(await linesOf("a\r", "\nunshaped", "modelkey\n\nb\rc")).toEqual(["a", "[credential removed]", "", "b", "c"]);
});

it("cuts a long line without showing half a key, and goes on with the next", async () => {
  const lines = await linesOf("x".repeat(63_990), "unshapedmodelkey", "y".repeat(200_000), "\nnext\n");
  expect(lines).toEqual([expect.stringMatching(/^x+ \[the rest of this long line is left out\]$/), "next"]);
});
