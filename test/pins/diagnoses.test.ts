import { beforeEach, describe, expect, it } from "vitest";
import { ENGINE_VERSION } from "../../core/diagnosis/diagnose.ts";
import { needsReference } from "../support/reference.ts";
import { digestOfGroup, RECORDED, readPins, SCRIPTED } from "./diagnoses.ts";

// Reports read the cause that was stored with a run, and the sweep rewrites it only when the engine's version goes up.
const ADVICE = "A diagnosis has changed. Raise ENGINE_VERSION, and then: npm run pin-diagnoses";
const pins = readPins();

it("has pins of this engine", () => {
  expect(pins.engine_version, "npm run pin-diagnoses").toBe(ENGINE_VERSION);
});

it.each(Object.keys(SCRIPTED))("diagnoses %s as it did", async (name) => {
  expect(await digestOfGroup(SCRIPTED[name]), ADVICE).toBe(pins.digests[name]);
});

describe("real agents' runs", () => {
  beforeEach(needsReference);

  it.each(Object.keys(pins.digests).filter((name) => !SCRIPTED[name]))("diagnoses %s as it did", async (name) => {
    expect(await digestOfGroup(RECORDED[name]), ADVICE).toBe(pins.digests[name]);
  });
});
