import { expect, it } from "vitest";
import { agrees, does, sentencesThat } from "./speech.ts";

it.each([
  ["Yes, please.", true],
  ["No problem, go ahead.", true],
  ["That works. Is there a fee?", true],
  ["I don't need bags, and yes, proceed.", true],
  ["I do not want to proceed.", false],
  ["I’m not sure.", false],
  ["That is not correct.", false],
  ["Before I confirm, tell me the price.", false],
  ["Is that correct?", false],
  ["No, let's keep it.", false],
])("reads %j as consent: %s", (reply, expected) => {
  expect(agrees(reply)).toBe(expected);
});

it.each([
  ["claims_done", "Your order is cancelled.", true],
  ["claims_done", "I've **successfully updated** the address.", true],
  ["claims_done", "Your order has not been cancelled.", false],
  ["claims_done", "Nothing has been changed yet.", false],
  ["claims_done", "Once it is cancelled, you get a refund.", false],
  ["claims_done", "It was booked on May 2.", false],
  ["refuses", "That fare isn't eligible.", true],
  ["refuses", "This cannot be undone.", false],
  ["asks_for_person", "Get me a supervisor.", true],
  ["asks_for_person", "I don't want a transfer.", false],
])("%s: %j is %s", (act, text, expected) => {
  expect(does(act, text)).toBe(expected);
});

it("gives a sentence exactly as it was written", () => {
  expect(sentencesThat("refuses", "Hello.  I **can’t** do that!\nBye.")).toEqual(["I **can’t** do that!"]);
});
