import { expect, it } from "vitest";
import { needsReference } from "../support/reference.ts";
import { CUSTOMERS } from "./customers.ts";
import { RECORDED_DIAGNOSES, SCRIPTED_DIAGNOSES } from "./diagnoses.ts";
import { pinOf, readPins } from "./pins.ts";

const ADVICE = "If the change is meant, raise ENGINE_VERSION or the customer's revision, and then: npm run pin";
const pins = readPins();

it.each([...CUSTOMERS, ...SCRIPTED_DIAGNOSES, ...RECORDED_DIAGNOSES])(
  "keeps $name to their version",
  async (subject) => {
    expect(await pinOf(subject), ADVICE).toEqual(pins[subject.name]);
  },
);

it("has checked every pin, those of real agents' runs included", (context) => {
  needsReference(context);
  const names = [...CUSTOMERS, ...SCRIPTED_DIAGNOSES, ...RECORDED_DIAGNOSES].map(({ name }) => name);
  expect(names).toEqual(Object.keys(pins));
});
