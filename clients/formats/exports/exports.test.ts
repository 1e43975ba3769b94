import { spawnSync } from "node:child_process";
import * as conventions from "@opentelemetry/semantic-conventions/incubating";
import { describe, expect, it } from "vitest";
import { traceparentOf } from "../../../core/protocol/trace-context.ts";
import { LOG_BUILD } from "../../../scenarios/logs/build.ts";
import { missingApprentice } from "../../../scenarios/missing-apprentice/index.ts";
import { localRun } from "../../../test/support/local-run.ts";
import { attributesOf, spansIn } from "../../../test/support/otlp.ts";
import { BYE, calls, hears, says, serviceRun, userCalls } from "../../../test/support/service.ts";
import { trajectoryOf } from "./atif.ts";
import { otlpLine, spansOf } from "./otlp.ts";
import { recordOf } from "./record.ts";

function evidenceOf(played, fields = {}) {
  const diagnosis = played.end();
  return { run: { ...played.view().run, ...fields }, trace: played.trace, review: { diagnosis } };
}

const RETAIL = evidenceOf(
  serviceRun("retail", 0).play(
    hears("Hi."),
    {
      ...calls("get_order_details", { order_id: "#W2611340" }),
      content: "<think>Secret one.</think>Looking.",
      reasoning: "Secret two.",
      usage: { input_tokens: 7, output_tokens: 2, cost_microusd: 1500 },
    },
    { ...calls("get_order_details", '{"order_id": '), same_message: true },
    calls("cancel_pending_order", { order_id: "#W2611340", reason: "no longer needed" }),
    says("Done."),
    BYE,
  ),
  { agent_metadata: { agent_name: "mine", provider: "bedrock", model: "m" } },
);
const TELECOM = evidenceOf(
  serviceRun("telecom", 0).play(
    hears("No signal."),
    says("Look."),
    userCalls("check_status_bar"),
    hears("None."),
    says("Ah."),
  ),
);
const TAVERN = evidenceOf(
  localRun(missingApprentice, missingApprentice.defaultInputs).play(
    { action: "move", direction: "east", reasoning: "Why not." },
    says("Anyone?"),
    { action: 7 },
  ),
);

function logRun(...requests) {
  const content = { policy: "", tools: [], lists_tools: false, splits: { all: [{ id: "007" }] } };
  const scenario = LOG_BUILD.open({ id: "ds_test", content });
  return evidenceOf(localRun(scenario, scenario.defaultInputs).play(...requests), { origin: "import" });
}
const system = (content, source_index) => ({ role: "system", content, source_index });
const LOG = logRun({ ...calls("look"), source_index: 1, context: [system("Before.", 0), system("After.", 2)] });

const asWritten = (value) => JSON.parse(JSON.stringify(value));
const stepsOf = (evidence) => asWritten(trajectoryOf(evidence)).steps;
const tracedSpans = (evidence, options?) => spansIn(JSON.parse(otlpLine(spansOf(evidence, options))));

describe("a record", () => {
  it("has the run's cause and cost, and the same columns for any run", () => {
    expect(recordOf(RETAIL)).toMatchObject({
      verdict: "failed",
      owner: "agent",
      cause: RETAIL.review.diagnosis.cause.code,
      cause_action_sequence: 4,
      policy_breaches: [...new Set(RETAIL.review.diagnosis.policy)],
      fix: expect.any(String),
      input_tokens: 7,
      cost_usd: 0.0015,
      user_cost_usd: null,
    });
    const undiagnosed = asWritten(recordOf({ ...TAVERN, review: { diagnosis: null } }));
    expect(Object.keys(undiagnosed)).toEqual(Object.keys(recordOf(RETAIL)));
    expect(undiagnosed).toMatchObject({ owner: "unclear", cause: null, input_tokens: null });
  });

  it("keeps a message's calls together, its reasoning apart and its mistakes as they were", () => {
    expect(recordOf(RETAIL).messages.slice(0, 5)).toMatchObject([
      { role: "system" },
      { role: "user", content: "Hi." },
      {
        content: "Looking.",
        reasoning: "Secret two.\n\nSecret one.",
        tool_calls: [{ id: "call_2" }, { id: "call_3", function: { arguments: '{"order_id": ' } }],
      },
      { role: "tool", tool_call_id: "call_2", content: expect.stringContaining("#W2611340") },
      { role: "tool", tool_call_id: "call_3", error: expect.any(String) },
    ]);
  });

  it("writes the tavern's actions as calls, and marks a message that nobody heard", () => {
    expect(recordOf(TAVERN).messages.slice(1, 5)).toMatchObject([
      { role: "user", content: expect.stringContaining("observation") },
      { tool_calls: [{ function: { name: "move", arguments: '{"direction":"east"}' } }] },
      { role: "tool", content: expect.stringContaining("observation") },
      { role: "assistant", content: "Anyone?", error: "unknown_action" },
    ]);
  });

  it("puts a log's own system messages in their places, and makes up no result", () => {
    expect(recordOf(LOG).messages.map(({ role, content }) => [role, content])).toEqual([
      ["system", "Before."],
      ["assistant", null],
      ["tool", null],
      ["system", "After."],
    ]);
  });
});

describe("a trajectory", () => {
  it("numbers its steps, ties each result to its call and marks the decisive step", () => {
    const steps = stepsOf(RETAIL);
    expect(steps.map(({ step_id, source }) => `${step_id} ${source}`).join()).toBe(
      "1 system,2 user,3 agent,4 agent,5 agent,6 user",
    );
    expect(steps[2]).toMatchObject({
      message: "Looking.",
      reasoning_content: "Secret two.\n\nSecret one.",
      tool_calls: [{ arguments: { order_id: "#W2611340" } }, { extra: { malformed_arguments: '{"order_id": ' } }],
      observation: { results: [{ source_call_id: "call_2" }, { source_call_id: "call_3" }] },
      metrics: { prompt_tokens: 7, completion_tokens: 2, cost_usd: 0.0015 },
    });
    expect(steps.filter(({ extra }) => extra?.decisive)).toEqual([steps[3]]);
  });

  it("keeps a customer's call out of the fields that are the agent's alone", () => {
    const step = stepsOf(TELECOM)[3];
    expect(step).toMatchObject({ source: "user", extra: { tool_calls: [{ function_name: "check_status_bar" }] } });
    expect(Object.keys(step)).toEqual(["step_id", "timestamp", "source", "message", "extra"]);
  });

  it("keeps the digits of a long number, and arguments too deep to write as text", () => {
    const deep = `${'{"a":'.repeat(5000)}1${"}".repeat(5000)}`;
    const text = JSON.stringify(trajectoryOf(logRun(calls("f", '{"id": 12345678901234567891}'), calls("f", deep))));
    expect(text).toContain('"arguments":{"id":12345678901234567891}');
    expect(text).toContain(`"malformed_arguments":${JSON.stringify(deep)}`);
  });

  const { TAVERNBENCH_HARBOR_PYTHON: python } = process.env;
  it.skipIf(!python)("passes Harbor's validator (needs TAVERNBENCH_HARBOR_PYTHON)", { timeout: 60_000 }, () => {
    const script = `import json, sys
from harbor.utils.trajectory_validator import validate_trajectory
print(json.dumps([validate_trajectory(one) for one in json.load(sys.stdin)]))`;
    const trajectories = [RETAIL, TELECOM, TAVERN, LOG].map(trajectoryOf);
    const input = JSON.stringify([...trajectories, { ...trajectories[0], verdict: "has no place here" }]);
    const { stdout, stderr } = spawnSync(python, ["-c", script], { input, encoding: "utf8" });
    expect(stdout.trim(), stderr).toBe("[true, true, true, true, false]");
  });
});

describe("a trace", () => {
  it("hangs from the span that TRACEPARENT names, which has the verdict and the cause", () => {
    const [root, ...children] = tracedSpans(RETAIL);
    expect(`00-${root.traceId}-${root.spanId}-01`).toBe(traceparentOf(RETAIL.run.id));
    expect(traceparentOf("run_1")).not.toBe(traceparentOf("run_2"));
    expect(attributesOf(root)).toMatchObject({
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": "aws.bedrock",
      "tavernbench.verdict": "failed",
      "tavernbench.cause": RETAIL.review.diagnosis.cause.code,
    });
    expect(attributesOf(root.events[0])).toMatchObject({ "gen_ai.evaluation.score.value": 0 });
    expect(new Set(children.map(({ parentSpanId }) => parentSpanId))).toEqual(new Set([root.spanId]));
    expect(new Set(children.map(({ spanId }) => spanId)).size).toBe(children.length);
    expect(children.map((span) => [span.name, span.status.code, attributesOf(span)["tavernbench.decisive"]])).toEqual([
      ["user turn", undefined, undefined],
      ["chat m", undefined, undefined],
      ["execute_tool get_order_details", undefined, undefined],
      ["execute_tool get_order_details", 2, undefined],
      ["chat m", undefined, undefined],
      ["execute_tool cancel_pending_order", undefined, true],
      ["chat m", undefined, undefined],
      ["user turn", undefined, undefined],
    ]);
  });

  it("has the conversation's text only when asked, with reasoning as a part of its own", () => {
    expect(otlpLine(spansOf(RETAIL))).not.toMatch(/Secret|Looking/);
    const chat = attributesOf(tracedSpans(RETAIL, { withContent: true })[2]);
    expect(JSON.parse(chat["gen_ai.output.messages"])[0].parts).toMatchObject([
      { type: "reasoning", content: "Secret two.\n\nSecret one." },
      { type: "text", content: "Looking." },
      { type: "tool_call" },
      { type: "tool_call" },
    ]);
  });

  it("claims no model call for a script, and never shows the agent a customer's call", () => {
    const last = tracedSpans(TELECOM, { withContent: true }).at(-1);
    expect(last.name).toBe("agent turn");
    expect(JSON.parse(attributesOf(last)["gen_ai.input.messages"])).toEqual([
      { role: "user", parts: [{ type: "text", content: "None." }] },
    ]);
  });

  it("uses only attributes that the conventions define, or the lab's own", () => {
    const spans = tracedSpans(RETAIL, { withContent: true });
    const names = [...spans, ...spans[0].events].flatMap((span) => Object.keys(attributesOf(span)));
    const defined = Object.values(conventions);
    expect(names.filter((name) => !name.startsWith("tavernbench.") && !defined.includes(name))).toEqual([]);
  });
});
