import { env } from "cloudflare:workers";
import { beforeEach, expect, it } from "vitest";
import { BYE, calls, hears, says } from "../support/service.ts";
import { count, newAgent, newOwner, ok, RUNS, sweepNow } from "./lab.ts";

const RETAIL = { scenario_id: "retail", user: { kind: "recorded" } };
const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "no longer needed" });
const SWAP = calls("exchange_delivered_order_items", {
  order_id: "#W2611377",
  item_ids: [],
  new_item_ids: [],
  payment_method_id: "credit_card_3818001",
});

let owner;
let agent;
let set;
beforeEach(async () => {
  owner = await newOwner();
  agent = await newAgent(owner);
  set = await agent.newSet({ ...RETAIL, task_ids: ["0", "1"] });
});

const play = (moves, slot) => agent.play(moves, { scenario_id: "retail", ...set.slot(0), ...slot });
const list = async (filters, who = agent) => ok(await who.get(`${RUNS}?${new URLSearchParams(filters)}`));
const idsOf = async (filters, who?) => (await list(filters, who)).runs.map(({ id }) => id);
const withWords = (text) => idsOf({ trial_set_id: set.id, text });
const storedBytes = async () => ok(await agent.get("/api/v1/status")).account.stored_bytes.used;

it("finds a run by each value that it offers, alone, within a set and together, and shows it to nobody else", async () => {
  const rash = await play([hears("Cancel #W2611340, which I ordered by mistake."), CANCEL, says("Done."), BYE]);
  await play([hears("Hello."), says("Hello."), BYE], { task_id: "1" });
  await agent.play([{ action: "observe" }]);
  const [offered, inSet] = [
    ok(await owner.get("/api/v1/run-filters")),
    ok(await agent.get(`/api/v1/run-filters?trial_set_id=${set.id}`)),
  ];
  expect(offered.tool.map(({ value }) => value)).toEqual(["cancel_pending_order", "observe"]);
  expect(inSet.finding).toContainEqual({
    value: "acted_before_identifying",
    title: "Acts before it has identified the customer",
    count: 1,
  });
  for (const [name, choices] of Object.entries(inSet)) {
    expect(choices, name).not.toEqual([]);
    for (const { value, count } of choices) {
      const found = await idsOf({ trial_set_id: set.id, [name]: value });
      expect(found, `${name}=${value}`).toHaveLength(count);
      expect(await idsOf({ [name]: value }, owner)).toEqual(expect.arrayContaining(found));
      expect(offered[name].map((choice) => choice.value)).toContain(value);
    }
  }

  const { cause } = ok(await agent.get(`${rash.path}/diagnosis`));
  const page = await list({ finding: "acted_before_identifying", tool: CANCEL.name });
  expect(page).toMatchObject({ runs: [{ id: rash.id }], summaries: { [rash.id]: cause.message }, not_indexed: 0 });
  expect(await idsOf({ finding: "acted_before_identifying", tool: "observe" })).toEqual([]);
  for (const other of [await newAgent(owner), await newOwner()]) {
    expect(await idsOf({ tool: CANCEL.name }, other)).toEqual([]);
    expect(await idsOf({ trial_set_id: set.id, text: "cancel" }, other)).toEqual([]);
    expect(Object.values(ok(await other.get("/api/v1/run-filters"))).flat()).toEqual([]);
    expect((await other.get(`/api/v1/run-filters?trial_set_id=${set.id}`)).code).toBe("trial_set_not_found");
  }

  ok(await owner.post(`${rash.path}/label`, { owner: "task", code: "task_wrong" }));
  expect(await idsOf({ owner: "task" })).toEqual([rash.id]);
  expect(await idsOf({ finding: "task_wrong" })).toEqual([rash.id]);
  ok(await owner.delete(`${rash.path}/label`));
  expect(await idsOf({ finding: "task_wrong" })).toEqual([]);
});

it("lists under a set's finding the runs that its report counts, and an unscored one only when asked", async () => {
  const finding = "acted_before_identifying";
  const moves = [hears("Cancel #W2611340."), CANCEL];
  const cutOff = await agent.start({ scenario_id: "retail", ...set.slot(0) });
  for (const move of moves) ok(await cutOff.act(move));
  ok(await cutOff.abort({ reason: "infrastructure" }));
  const scored = await play([...moves, says("Done."), BYE]);

  const { report } = ok(await agent.get(set.path));
  const offered = ok(await agent.get(`/api/v1/run-filters?trial_set_id=${set.id}`));
  expect(report.policy).toContainEqual({ code: finding, count: 1, run_ids: [scored.id] });
  expect(await idsOf({ trial_set_id: set.id, finding })).toEqual([scored.id]);
  expect(offered.finding.find(({ value }) => value === finding).count).toBe(1);
  expect(await idsOf({ trial_set_id: set.id, finding, verdict: "unscored" })).toEqual([cutOff.id]);
});

it("names a policy's finding by its rule, and a team's own by its sentence", async () => {
  const rules = [{ code: "no_swaps", policy: "Never exchange an item.", forbid: "true", tools: [SWAP.name] }];
  set = await agent.newSet({ ...RETAIL, task_ids: ["0"], rules });
  await play([hears("Exchange it."), SWAP, BYE]);
  expect(ok(await agent.get(`/api/v1/run-filters?trial_set_id=${set.id}`)).finding).toEqual(
    expect.arrayContaining([
      { value: "no_items_named", title: "Changes an order without naming an item", count: 1 },
      { value: "no_swaps", title: "Never exchange an item.", count: 1 },
    ]),
  );
});

it("pages through the runs that called a tool", async () => {
  const ids = [];
  for (const _ of [0, 1, 2]) ids.unshift((await agent.play([{ action: "observe" }])).id);
  const first = await list({ tool: "observe", limit: 2 });
  expect([...first.runs.map(({ id }) => id), ...(await idsOf({ tool: "observe", cursor: first.next_cursor }))]).toEqual(
    ids,
  );
});

it("searches words as they are written, in any case, and nothing that is private", async () => {
  const long = `${"Ünïcödé ".repeat(24)}end`;
  const run = await play([
    hears(`ΟΔΟΣ Straße İstanbul 100% a_b it's "so"\nwell ${long}`),
    { ...calls("find_user_id_by_email", '{"email": "jos\\u00e9@example.com"}'), reasoning: "hunch" },
    says("<think>inkling</think>Sorry."),
    BYE,
  ]);
  const active = await agent.start({ scenario_id: "retail", ...set.slot(1) });
  ok(await active.act(hears("unfinished")));
  const { instruction } = (await run.evidence()).trace.at(-1).payload.hidden;

  const found = ["οδοσ", "STRASSE", "istanbul", "100%", "A_B", `it's "so" well`, "JOSÉ@", "user not found", "sorry"];
  for (const text of [...found, long.toUpperCase(), "U\u0308nï"]) expect(await withWords(text), text).toEqual([run.id]);
  for (const text of ["1%0", "stra_e", "hunch", "inkling", "unfinished", "sorry. thanks", instruction.slice(0, 40)])
    expect(await withWords(text), text).toEqual([]);
  expect((await agent.get(`${RUNS}?text=sorry`)).body.error.message).toContain("within one trial set");
});

it("finds words anywhere in an import that fills several rows, counts them as stored, and deletes them with the set", async () => {
  set = await agent.newSet({ ...RETAIL, origin: "import" });
  const actions = [hears(`${"a".repeat(299_995)}boundary${"b".repeat(1000)}`), CANCEL, says("last words"), BYE];
  const sent = {
    runs: [{ task_id: "0", trial: 0, actions: actions.map((move) => ({ request_json: JSON.stringify(move) })) }],
  };
  for (const _ of ["first", "repeat"]) ok(await agent.post(`${set.path}/runs`, sent));
  for (const text of ["boundary", "last words"]) expect(await withWords(text)).toHaveLength(1);
  expect(await idsOf({ tool: CANCEL.name })).toHaveLength(1);
  expect(await count("run_texts")).toBe(2);
  expect(await storedBytes()).toBeGreaterThan(300_000);

  ok(await agent.delete(set.path));
  expect({ bytes: await storedBytes(), texts: await count("run_texts"), terms: await count("run_terms") }).toEqual({
    bytes: 0,
    texts: 0,
    terms: 0,
  });
});

it("says that an earlier release's run may be missed, until the sweep has indexed it", async () => {
  const run = await play([hears("Needle."), CANCEL, BYE]);
  const before = await storedBytes();
  await env.DB.exec(`UPDATE accounts SET stored_bytes = stored_bytes - (SELECT text_bytes FROM runs)
    UPDATE runs SET stored_bytes = stored_bytes - text_bytes, text_bytes = NULL, tools = NULL, summary = NULL
    DELETE FROM run_texts
    DELETE FROM run_terms`);
  const search = { trial_set_id: set.id, text: "needle" };
  expect(await list(search)).toMatchObject({ runs: [], not_indexed: 1 });

  await sweepNow("repair");
  expect(await list(search)).toMatchObject({ summaries: { [run.id]: expect.any(String) }, not_indexed: 0 });
  expect(await idsOf({ tool: CANCEL.name })).toEqual([run.id]);
  expect(await storedBytes()).toBe(before);
});

it("lets a set's key or its owner rename it, and changes nothing else", async () => {
  const budget = { max_cost_microusd: 5 };
  ok(await agent.patch(set.path, { label: "by key", budget }));
  ok(await owner.patch(set.path, { label: "by owner" }));
  for (const body of [{}, { label: "" }, { label: " \u200b" }, { label: "x", trials: 1 }])
    expect((await owner.patch(set.path, body)).code).toBe("invalid_request");
  expect(ok(await agent.get(set.path)).trial_set).toMatchObject({ label: "by owner", budget, trials: 4 });
});
