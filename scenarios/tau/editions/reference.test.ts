import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { readCheckout } from "../../../clients/formats/datasets/checkout.ts";
import { playOut } from "../../../test/support/local-run.ts";
import {
  assembleTau2Checkout,
  CHECKOUT_OPTIONS,
  HAS_REFERENCE,
  needsReference,
  REFERENCE,
} from "../../../test/support/reference.ts";
import { BYE, calls, hears, serviceRun } from "../../../test/support/service.ts";
import { playerOf } from "../baselines/index.ts";
import { domainFor } from "../builds.ts";
import { differingKeys, recordAt } from "../database.ts";
import { loadDataset } from "../dataset.ts";
import { callFunction } from "../environment.ts";
import { judgedAssertions } from "../grade.ts";
import { dumps, loads } from "../python/json.ts";
import { toPlain } from "../python/values.ts";
import { customerService } from "../scenario.ts";
import { PHONE_SHAPE } from "../telecom/phone-record.ts";
import { callTool } from "../tool.ts";

const PHONE = "phone/customer";
const UPSTREAM = join(REFERENCE, "tau2-bench/data/tau2/domains");
const EXPECTED = {
  retail: { cases: 568, judged: 40, idle: [10, 12, 25, 50, 57, 65] },
  airline: {
    cases: 444,
    judged: 0,
    idle: [0, 1, 2, 4, 5, 6, 9, 10, 13, 26, 27, 28, 31, 34, 36, 38, 41, 43, 45, 46, 47, 48, 49],
  },
  telecom: { cases: 686, judged: 0, idle: [] },
};

const loaded = {};
beforeAll(async () => {
  if (!HAS_REFERENCE) return;
  const folder = assembleTau2Checkout(mkdtempSync(join(tmpdir(), "tau2-")));
  for (const content of await readCheckout(folder, CHECKOUT_OPTIONS)) {
    const dataset = loadDataset({ id: "ds_test", content });
    loaded[content.scenario_id] = { content, dataset, tables: dataset.tables, domain: domainFor(content) };
  }
  rmSync(folder, { recursive: true });
}, 60_000);
beforeEach(needsReference);

const actorOf = (side) => (side === "user" ? "user" : "agent");
const callOf = (call) => ({
  actor: actorOf(call.get("env_type")),
  name: call.get("func_name"),
  arguments: dumps(call.get("arguments")),
});
const merged = (base, patch) =>
  patch instanceof Map
    ? new Map([...base, ...[...patch].map(([key, value]) => [key, merged(base.get(key), value)])])
    : patch;

describe.each(Object.keys(EXPECTED))("%s in the second edition", (id) => {
  it("has upstream's tools, with their kinds and their arguments", () => {
    const { tools, userTools = [] } = loaded[id].domain;
    const ours = [...tools, ...userTools].map((tool) => [
      `${userTools.includes(tool) ? "user" : "assistant"} ${tool.name}`,
      [tool.kind.replace("other", "generic"), Object.keys(tool.parameters).sort()],
    ]);
    const theirs = JSON.parse(readFileSync(join(UPSTREAM, id, "tools.derived.json"), "utf8")).map(
      ({ requestor, name, type, parameters }) => [
        `${requestor} ${name}`,
        [type, Object.keys(parameters.properties).sort()],
      ],
    );
    expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(theirs));
  });

  it("gives every output, change and assertion that upstream's code gave", () => {
    const context = loaded[id];
    const tasks = new Map(
      Object.values(context.content.splits).flatMap((split) => split.map((task) => [task.id, task])),
    );
    const lines = readFileSync(join(REFERENCE, `vectors/tau2-${id}.jsonl`), "utf8")
      .trim()
      .split("\n");
    expect(lines).toHaveLength(EXPECTED[id].cases);

    for (const vector of lines.map((line) => Object.fromEntries(loads(line)))) {
      const same = (actual, expected) => expect(actual, `case ${vector.id}`).toEqual(expected);
      const phoneWith = (changes, patch) =>
        dumps(PHONE_SHAPE(merged(loads(recordAt(context.tables, changes, PHONE)), patch)));
      let changes = vector.user_db_patch ? { [PHONE]: phoneWith({}, vector.user_db_patch) } : {};
      const run = (call, throws) => {
        const called = callFunction(context, changes, call);
        same(called.status === "ok" ? undefined : called.output, throws && `Error: ${throws}`);
        ({ changes } = called);
        return called.output;
      };
      for (const call of (id === "telecom" && vector.task_id && tasks.get(vector.task_id).setup) || []) run(call);
      for (const call of vector.setup ?? []) run(callOf(call), call.get("throws"));

      for (const step of vector.steps.map(Object.fromEntries)) {
        const called = callTool(context, changes, step.name, step.arguments, actorOf(step.requestor));
        ({ changes } = called);
        same(
          [called.status !== "ok", called.output],
          [step.error, step.loose ? expect.stringMatching(/^Error: /) : step.output],
        );
      }
      for (const assertion of vector.env_assertions) {
        const output = run(callOf(assertion), assertion.get("throws"));
        if (!assertion.has("throws")) same(output, String(assertion.get("result")));
      }

      const expected = {};
      for (const [table, byId] of vector.changes) {
        if (table !== "user_db") for (const [key, record] of byId) expected[`${table}/${key}`] = dumps(record);
      }
      if (id === "telecom") {
        const { vpn_broken } = JSON.parse(recordAt(context.tables, changes, PHONE));
        const phone = {
          ...JSON.parse(recordAt(context.tables, {}, PHONE)),
          ...toPlain(vector.changes.get("user_db") ?? null),
          vpn_broken,
        };
        expected[PHONE] = JSON.stringify(phone);
      }
      same(differingKeys(context, expected, changes), []);
    }
  }, 30_000);

  it("has upstream's idle floor, and its tasks that need a judge", () => {
    const { domain, dataset, content } = loaded[id];
    const scenario = customerService(domain, dataset);
    expect(
      scenario.tasks
        .ids()
        .filter((task_id) => scenario.tasks.passesIdle({ task_id }))
        .map(Number),
    ).toEqual(EXPECTED[id].idle);
    expect(content.splits.base.filter((task) => judgedAssertions(task).length > 0)).toHaveLength(EXPECTED[id].judged);
  });
});

it("reads telecom's TOML files as upstream loads them", () => {
  const read = (name) => loads(readFileSync(join(UPSTREAM, "telecom", name), "utf8"));
  const { tables } = loaded.telecom;
  for (const [table, records] of read("db.derived.json"))
    expect([...tables.get(table).values()]).toEqual(records.map((record) => dumps(record)));
  expect(recordAt(tables, {}, PHONE)).toBe(dumps(read("user_db.derived.json").set("vpn_broken", false)));
});

describe("upstream's 114 telecom tasks", () => {
  const each = (play) =>
    loaded.telecom.content.splits.base.map((task, index) => ({
      task,
      ...play({ ...loaded.telecom, task }, (kind) => serviceRun("telecom", index, { ...loaded.telecom, kind })),
    }));

  it("are all passed by the oracle with the scripted customer", () => {
    const runs = each((context, start) =>
      playOut(
        start("scripted"),
        playerOf(context, (right) => right),
      ),
    );
    expect(runs).toHaveLength(114);
    expect(
      runs.filter(({ passed, codes }) => !passed || codes.length > 0).map(({ task, summary }) => [task.id, summary]),
    ).toEqual([]);
  }, 30_000);

  it("are passed by a transfer at once in 20 cases, and in the rest the faults that are named are the task's own", () => {
    const runs = each((_, start) =>
      start("recorded")
        .play(hears("Help."), calls("transfer_to_human_agents", { summary: "" }), BYE)
        .end(),
    );
    expect(runs.filter(({ passed }) => passed)).toHaveLength(20);
    for (const { task, faults } of runs.filter(({ passed }) => !passed)) {
      const named = new Set(faults.flatMap(({ fix }) => fix.map(({ name }) => name)));
      expect(named, `task ${task.id}`).toEqual(new Set(task.actions.map(({ name }) => name)));
    }
  }, 30_000);
});

it.each(["retail", "airline"])(
  "passes %s's reference actions, as far as no judge is needed",
  (id) => {
    const { content } = loaded[id];
    for (const [index, task] of content.splits.base.entries()) {
      const run = serviceRun(id, index, loaded[id]).play(hears("Hi."));
      run.play(
        ...task.actions.map((action) => calls(action.name, action.arguments)),
        { action: "respond", content: task.outputs.join(" ") },
        BYE,
      );
      const judged = judgedAssertions(task).length > 0;
      expect(run.view().observation.turn, `task ${task.id}`).toEqual(judged ? "judge" : null);
      expect(run.view().run.outcome.passed, `task ${task.id}`).toEqual(judged ? null : true);
    }
  },
  30_000,
);
