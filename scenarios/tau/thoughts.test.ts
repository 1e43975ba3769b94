import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { actionsOf } from "../../core/protocol/trace.ts";
import { speakAsCustomer } from "../../models/customer.ts";
import { judge } from "../../models/judge.ts";
import { linesOf } from "../../models/lines.ts";
import { localRun } from "../../test/support/local-run.ts";
import { BYE, calls, hears, inSecondEdition, says } from "../../test/support/service.ts";
import { REGISTRY } from "../registry.ts";
import { findDomain } from "./builds.ts";

const ANSWER = "4217";
const LOOK = calls("get_details_by_id", { id: "L1" });

/** A domain's first task, changed so that it asks for an answer and nothing else. */
function scenarioOf(id, edition, version = -1) {
  const content = edition === findDomain(id).edition.name ? findDomain(id).sample() : inSecondEdition(id).content;
  const basis = edition === "tau2-bench" && { reward_basis: ["COMMUNICATE"] };
  Object.assign(Object.values(content.splits)[0][0], { actions: [], outputs: [ANSWER], ...basis });
  return REGISTRY.versionsOf(id, edition).at(version).open({ id: "ds_test", content });
}
const start = (scenario, kind) => localRun(scenario, { ...scenario.defaultInputs, user: { kind } });

const tempting = fc.constantFrom(
  ANSWER,
  "###STOP###",
  "What is your email?",
  "Please restart your phone.",
  "I cannot.",
  "</thinking>",
);
const thought = fc.array(fc.oneof(tempting, fc.string())).map((parts) => parts.join(" "));
/** Each way for an action to carry a thought beside what it says. */
const hiding = fc.constantFrom(
  (text, content) => ({ reasoning: text, content }),
  (text, content) => ({ content: `<think>${text}</think>\n${content}` }),
  (text, content) => ({ content: `${text}</think>${content}` }),
  (text, content) => ({ content: `${content}[THINK]${text}[/THINK]` }),
  (text, content) => ({ content: `<|channel|>analysis<|message|>${text}<|channel|>final<|message|>${content}` }),
);

describe.each([
  ["retail", "tau-bench"],
  ["airline", "tau-bench"],
  ["retail", "tau2-bench"],
  ["airline", "tau2-bench"],
  ["telecom", "tau2-bench"],
])("%s in %s", (id, edition) => {
  const scenario = scenarioOf(id, edition);

  /** The grade, the scripted customer's replies, and all that a model customer and a judge would be sent. */
  async function effectsOf(hide) {
    const actions = [
      { ...LOOK, ...hide("One moment.") },
      { action: "respond", ...hide("Sorry, I cannot tell you.") },
    ];
    const recorded = start(scenario, "recorded").play(hears("How many?"), ...actions, BYE);
    const scripted = start(scenario, "scripted").play(...actions);
    const questions = [];
    const ask = async (question) => questions.push(question) && { text: "Hm.", calls: [] };
    const played = actionsOf(recorded.trace);
    const brief = { ...scenario.judge.brief(scenario.defaultInputs), assertions: ["It was polite."] };
    await speakAsCustomer({ kind: "llm" }, scenario.user.brief(scenario.defaultInputs), linesOf(played), ask);
    await judge(brief, linesOf(played, brief.besideCall), ask);
    const replies = actionsOf(scripted.trace).flatMap(({ actor, request }) => (actor === "user" ? request : []));
    return { outcome: recorded.view().run.outcome, replies, questions };
  }

  it("lets no private thought change a grade, a customer's reply or a judge's input", async () => {
    const plain = await effectsOf((content) => ({ content }));
    expect(plain.outcome.passed).toBe(false);
    const holds = async (text, hide) => {
      expect(await effectsOf((content) => hide(text, content))).toEqual(plain);
    };
    await fc.assert(fc.asyncProperty(thought, hiding, holds), { seed: 14, numRuns: 40 });
  });

  it("passes the answer once it is said, and tells when it was only thought", () => {
    const end = (content) => start(scenario, "recorded").play(hears("How many?"), says(content), BYE).end();
    expect(end(`<think>Easy.</think>It is ${ANSWER}.`).passed).toBe(true);
    expect(end(`<think>It is ${ANSWER}.</think>Sorry.`).checks).toContainEqual(
      expect.objectContaining({ name: "output", status: "failed" }),
    );
  });

  it("keeps a first build, on which a thought still counts as it did", () => {
    const run = start(scenarioOf(id, edition, 0), "recorded").play(
      hears("How many?"),
      says(`<think>${ANSWER}</think>Sorry.`),
      BYE,
    );
    expect(run.end().passed).toBe(true);
  });
});
