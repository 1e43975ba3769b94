import { expect, it } from "vitest";
import { movesOf } from "../support/play.ts";
import { count, newAgent, newOwner, ok, passMinutes, RUNS } from "./lab.ts";

it("filters runs by cause and by time, and gives each one's cause", async () => {
  const agent = await newAgent();
  const forgot = await agent.play(movesOf("remembering"));
  passMinutes(60);
  const cut = new Date(Date.now()).toISOString();
  const quit = await agent.play([]);
  const list = async (query) => ok(await agent.get(`${RUNS}?${new URLSearchParams(query)}`));
  const ids = async (query) => (await list(query)).runs.map(({ id }) => id);

  expect((await list({ cause: "forgot_detail" })).causes).toEqual({
    [forgot.id]: { code: "forgot_detail", action_sequence: 35, owner: "agent", decided_by: "rules" },
  });
  expect(await ids({ started_from: cut })).toEqual([quit.id]);
  expect(await ids({ started_before: cut })).toEqual([forgot.id]);
  expect(await ids({ started_before: cut.replace("Z", "-01:00") })).toHaveLength(2);
  expect((await agent.get(`${RUNS}?started_from=yesterday`)).code).toBe("invalid_request");
});

it("lets the owner take back a faulty mark, which a key cannot", async () => {
  const owner = await newOwner();
  const agent = await newAgent(owner);
  const set = await agent.newSet();
  const run = await agent.play([], set.slot(0));
  const { note } = ok(await owner.post(`${run.path}/notes`, { label: "task_faulty", note: "" }));
  const path = `${run.path}/notes/${note.id}`;
  expect((await agent.delete(path)).code).toBe("note_not_found");
  expect((await set.report()).faulty_task_ids).toEqual(["0"]);
  expect((await owner.delete(path)).status).toBe(200);
  expect((await set.report()).faulty_task_ids).toEqual([]);
});

it("deletes a data set only once nothing needs it, and leaves another account's copy", async () => {
  const [agent, other] = [await newAgent(), await newAgent()];
  const [{ id }] = [await agent.addDataset(), await other.addDataset()];
  const [world, path] = [{ scenario_id: "retail", dataset: id }, `/api/v1/datasets/${id}`];
  const [run, set] = [await agent.play([], world), await agent.newSet(world)];
  expect((await agent.delete(path)).body.error.message).toContain("1 run and 1 trial set");
  ok(await agent.delete(run.path));
  expect((await agent.delete(path)).code).toBe("dataset_in_use");
  ok(await agent.delete(set.path));
  ok(await agent.delete(path));
  expect((await agent.post(RUNS, world)).code).toBe("dataset_not_found");
  expect(await count("dataset_chunks")).toBe(1);
  ok(await other.post(RUNS, world));
});
