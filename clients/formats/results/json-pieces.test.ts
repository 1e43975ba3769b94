import { expect, it } from "vitest";
import { jsonPieces } from "./json-pieces.ts";

async function split(text, size = text.length || 1) {
  const chunks = Array.from({ length: Math.ceil(text.length / size) }, (_, at) =>
    text.slice(at * size, (at + 1) * size),
  );
  return (await Array.fromAsync(jsonPieces("f", chunks, "runs"))).map(({ text, isElement }) => [
    text.trim(),
    isElement,
  ]);
}

it.each([
  [
    '[{"a": "],\\\\"}, [1, {"b": "\\"}"}], NaN]',
    [
      ['{"a": "],\\\\"}', true],
      ['[1, {"b": "\\"}"}]', true],
      ["NaN", true],
    ],
  ],
  [
    '{"x": [1], "runs" : [{"runs": [2]}], "y": 2}',
    [
      ['{"runs": [2]}', true],
      ['{"x": [1], "runs" : [], "y": 2}', false],
    ],
  ],
  [
    '{"a": 1}\r\n\r\n{"a": {}}\n',
    [
      ['{"a": 1}', false],
      ['{"a": {}}', false],
    ],
  ],
  [" [ ] ", []],
])("splits %s alike, wherever a chunk ends", async (text, pieces) => {
  for (let size = 1; size <= text.length; size++) expect(await split(text, size)).toEqual(pieces);
});

it.each([
  ["", /it is empty/],
  ['[{"a": "b', /cut short/],
  ["task,reward\n1,0", /not valid JSON/],
  ["[1] and more", /not valid JSON/],
  [`{"tasks": [${"{},".repeat(1_100_000)}`, /too many values/],
])("refuses text %#", async (text, message) => {
  await expect(split(text)).rejects.toThrow(message);
});
