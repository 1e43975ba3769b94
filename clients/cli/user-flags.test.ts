import { describe, expect, it } from "vitest";
import { stressOf } from "./stress-flags.ts";
import { requireSamePersona, userOf } from "./user-flags.ts";

const userModel = "openai/gpt-4o";
const read = (flags) => ({ user: userOf(flags), stress: stressOf(flags) });

describe("--persona", () => {
  it("goes to the script if there is no model", () => {
    expect(read({ persona: "pushy" })).toEqual({ stress: { persona: "pushy" } });
  });

  it.each(["pushy", "impatient", "patient", "receptive", "Pushy, and always in verse."])(
    "gives a model %j",
    (persona) => {
      expect(read({ persona, userModel })).toEqual({ user: { kind: "llm", model: userModel, persona } });
    },
  );

  it.each(["none", "None", ""])("takes %j for a calm customer", (persona) => {
    expect(read({ persona })).toEqual({ user: { kind: "scripted" } });
    expect(read({ persona, userModel })).toEqual({ user: { kind: "llm", model: userModel } });
  });

  it.each([
    ["pushyy", "pushy"],
    ["Pushy", "pushy"],
    ["deceptvie", "deceptive"],
    ["injecter", "injector"],
  ])("catches %s, with and without a model", (persona, meant) => {
    expect(() => userOf({ persona })).toThrow(`Did you mean ${meant}?`);
    expect(() => userOf({ persona, userModel })).toThrow(`Did you mean ${meant}?`);
  });

  it.each(["impatient", "Speaks in verse."])("says that %j needs a model", (persona) => {
    expect(() => userOf({ persona })).toThrow(/Only a model can play .* add --user-model/);
  });

  it("cannot change in a fork or a resumed set", () => {
    const given = (persona) => () => requireSamePersona({ persona }, { persona: "pushy" }, "The set");
    expect(given("pushy")).not.toThrow();
    expect(given(undefined)).not.toThrow();
    expect(given("none")).toThrow("The set has --persona pushy");
  });
});
