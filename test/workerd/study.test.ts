import { beforeEach, expect, it } from "vitest";
import { CONCIERGE_CLIENT } from "../../core/protocol/run.ts";
import { newAgent, newOwner, OBSERVE, ok, passMinutes } from "./lab.ts";

const STUDY = "/api/v1/study";
const PEOPLE = `${STUDY}/participants`;
const READY = { qualified: true, consented: true, completed: true };

let owner;
let agent;
beforeEach(async () => {
  owner = await newOwner();
  agent = await newAgent(owner);
});

const study = async () => ok(await owner.get(STUDY)).study;
const members = async () => (await study()).participants.filter(({ in_cohort }) => in_cohort).map(({ code }) => code);
const play = (participant_code, episode_kind = "initial", fields = {}) =>
  agent.play([OBSERVE], { participant_code, episode_kind, ...fields });

async function enrol(code, change = READY) {
  const path = `${PEOPLE}/${ok(await owner.post(PEOPLE, { code })).study.participants.at(-1).id}`;
  ok(await owner.patch(path, change));
  return { code, path, runs: [await play(code), await play(code)] };
}

it("starts empty, and takes only opaque codes", async () => {
  expect(await study()).toMatchObject({ verdict: "collecting", period: null, gates: null, participants: [] });
  ok(await owner.post(PEOPLE, { code: "P-01" }, "once"));
  ok(await owner.post(PEOPLE, { code: "P-01" }, "once"));
  for (const code of ["p-01", "a@example.test", "two words", "555-0100-100", ""]) {
    expect((await owner.post(PEOPLE, { code })).code, code).toBe("invalid_request");
  }
  expect((await owner.post(PEOPLE, { code: "P-02", name: "x" })).code).toBe("invalid_request");
  expect((await study()).participants).toHaveLength(1);
});

it("counts only the account's own live, scored tavern runs of a real agent", async () => {
  const before = await play("P1", "rerun");
  const { runs } = await enrol("P1");
  await play("P1", "initial", { agent_metadata: { client_name: CONCIERGE_CLIENT } });
  await play("P1", "initial", { agent_metadata: { provider: "built-in", agent_name: "flaky" } });
  await play("P1", "initial", { scenario_id: "retail" });
  await play("P1", "initial", { fork_of: { run_id: runs[0].id, action_sequence: 1 } });
  await play("P1", "initial", (await agent.newSet({ origin: "import" })).slot(0));
  await (await agent.start({ participant_code: "P1" })).abort({ reason: "infrastructure" });
  await agent.start({ participant_code: "P1" });
  await (await newAgent()).play([OBSERVE], { participant_code: "P1" });
  const counts = async () => (await study()).participants[0].runs;
  expect(await counts()).toEqual({ initial: 2, rerun: 1 });

  for (const { path } of [before, ...runs]) ok(await owner.delete(path));
  expect(await counts()).toEqual({ initial: 2, rerun: 1 });
});

it("fixes the cohort at the sixth, also unseen, and keeps the verdict when the runs are gone", async () => {
  const people = [];
  for (const code of ["G", "A", "B", "C", "D", "E", "F"]) people.push(await enrol(code));
  const [seventh, ...six] = people;
  for (const person of [...six, seventh]) {
    passMinutes(1);
    person.runs.push(await play(person.code, "rerun"));
  }
  for (const { path } of people.flatMap(({ runs }) => runs)) ok(await owner.delete(path));

  ok(await owner.patch(six[0].path, { withdrawn: true }));
  expect(await members()).toEqual([..."ABCDEF"]);
  const undoings = [await owner.delete(six[0].path), await owner.patch(six[0].path, { consented: false })];
  expect(undoings.map(({ code }) => code)).toEqual(["cohort_fixed", "cohort_fixed"]);

  ok(await owner.patch(seventh.path, { paid: true }));
  for (const { path } of six.slice(1))
    ok(await owner.patch(path, { found_failure: true, committed_agent: true, paid: false }));
  expect((await study()).verdict).toBe("collecting");
  expect(ok(await owner.patch(six[0].path, { paid: false })).study.verdict).toBe("stop");
  expect(ok(await owner.patch(six[0].path, { paid: true })).study.verdict).toBe("proceed");
  expect(ok(await owner.delete(seventh.path)).study.participants).toHaveLength(6);
});

it("keeps the time of the first consent when it is marked again", async () => {
  const { path } = await enrol("P1");
  passMinutes(3 * 24 * 60);
  expect(ok(await owner.patch(path, READY)).study.period.day).toBe(4);
});
