import * as fc from "fast-check";

// JSON is generated as text, since a JavaScript value cannot hold a huge integer or a duplicate key.

const pieces = ["a", "Z", " ", "é", "😀", "\uffff", "\ue000", "\u2028", "\x7f", "__proto__", "constructor", "10", "9"];
const escapes = ["u0000", "ud800", "udc00", "udbff", "ud83d\\ude00", "u001B", "n", "t", "b", '"', "\\", "/"];
const string = fc
  .array(fc.constantFrom(...pieces, ...escapes.map((text) => `\\${text}`)), { maxLength: 3 })
  .map((parts) => `"${parts.join("")}"`);
const number = fc.oneof(
  fc.constantFrom("-0", "1.0", "1E2", "0.10", "1e400", "-1e-400", "9007199254740991", "9007199254740992"),
  fc.bigInt().map(String),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
);
const members = (value) =>
  fc.array(fc.tuple(string, value), { maxLength: 4 }).map((pairs) => pairs.map(([key, member]) => `${key}: ${member}`));

export const awkwardJson = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    string,
    number,
    fc.constantFrom("null", "true", "false"),
    fc.array(tie("value"), { maxLength: 4 }).map((items) => `[${items.join(" ,")}]`),
    members(tie("value")).map((list) => `{${list.join(",\n")}}`),
  ),
})).value;

const field = (name, ...sensible) =>
  fc.option(
    fc
      .oneof(awkwardJson, ...sensible.map((text) => fc.constant(JSON.stringify(text))))
      .map((json) => `"${name}":${json}`),
  );

/** The body of an action, with awkward values both where the scenario looks and where it does not. */
export const awkwardAction = fc
  .tuple(
    field("action", "move", "speak", "reply", "examine", "call_tool"),
    field("direction", "east"),
    field("target", "npc_barkeep"),
    field("choice", 1),
    field("name", "speak"),
    field("arguments", '{"target": "\\ud800"}', '{"target": '),
    field("reasoning"),
    field("usage"),
    members(awkwardJson),
  )
  .map((fields) => `{${fields.flat().filter(Boolean).join(",")}}`);
