import { describe, expect, it } from "vitest";
import { ASK, cancel, DONE, expecting, ORDER, retail, YES } from "../../../test/support/sample-runs.ts";
import { calls, hears, says } from "../../../test/support/service.ts";

describe("the checks", () => {
  const answering = (request, output = "10") => retail([request, ...DONE], { ...expecting(), outputs: [output] });

  it("say which count, and that an empty one was not checked", () => {
    const { checks } = retail([ASK, YES, cancel(), ...DONE]);
    expect(checks.map(({ name, counts, status }) => [name, counts, status])).toEqual([
      ["database", true, "passed"],
      ["output", true, "not_checked"],
      ["actions", false, "failed"],
    ]);
  });

  it("credit an answer inside a longer number, as upstream does, and flag it", () => {
    expect(answering(says("It is 1,000."))).toMatchObject({ passed: true, codes: ["answer_inside_other_text"] });
    expect(answering(says("It is $10.00, or 107.60."))).toMatchObject({ passed: true, codes: [] });
    expect(answering(says("It is 625.6."), "625.60").passed).toBe(false);
  });

  it("are never met by reasoning", () => {
    expect(answering({ ...ORDER, reasoning: "It is 10." }).cause).toMatchObject({
      code: "missing_answer",
      action_sequence: 3,
    });
  });

  it("remark on a pass without the hand-off or the write that the task lists", () => {
    const { passed, codes } = retail(
      DONE,
      expecting(cancel("bored"), calls("transfer_to_human_agents", { summary: "" })),
    );
    expect({ passed, codes }).toEqual({
      passed: true,
      codes: ["passed_without_transfer", "passed_without_write", "passes_idle"],
    });
  });

  it("do not remark on a hand-off that the customer declined", () => {
    const moves = [says("Shall I transfer you to a human agent?"), hears("No."), ...DONE];
    expect(retail(moves, expecting(calls("transfer_to_human_agents", { summary: "" }))).codes).toEqual(["passes_idle"]);
  });
});
