import { deposit, runTool } from "../support/own-domain.ts";
import { BYE, calls, hears, says } from "../support/service.ts";
import { RUNS, SETS } from "../workerd/lab.ts";
import { note } from "./faults.ts";

const ATTEMPTS = 12;
const CANCEL = calls("cancel_pending_order", { order_id: "#W2611340", reason: "ordered by mistake" });
const EAST = { action: "move", direction: "east" };
const retail = (user) => ({ scenario_id: "retail", user });

/** What a player sets out to do, and the ending that this earns when nothing goes wrong. */
export const SCRIPTS = [
  { start: { scenario_id: "missing_apprentice", max_actions: 3 }, moves: [EAST, EAST, EAST], earns: "action_limit" },
  {
    start: { scenario_id: "missing_apprentice" },
    moves: [EAST, { action: "nonsense" }],
    abort: true,
    earns: "aborted",
  },
  { start: { scenario_id: "missing_apprentice" }, moves: [EAST], earns: "episode_interrupted" },
  { start: retail({ kind: "scripted" }), moves: [says("Your email?"), CANCEL, says("Done.")], earns: "passed" },
  { start: retail({ kind: "recorded" }), moves: [hears("Cancel it."), CANCEL, BYE], earns: "passed" },
  { start: retail({ kind: "llm", model: "tiny" }), moves: [says("Sure?"), CANCEL, says("All done.")], earns: "passed" },
  {
    start: { scenario_id: "telecom" },
    moves: [says("Is Airplane Mode on?"), says("Please turn off Airplane Mode.")],
    earns: "passed",
  },
];

/** It passes only if each deposit is applied exactly once. */
export const ownScript = (dataset) => ({
  start: { scenario_id: "custom", dataset, user: { kind: "recorded" } },
  moves: [hears("Deposit $20."), deposit(15), deposit(5), BYE],
  earns: "passed",
});

/** The runner of a team's own tools, which answers until `isDone` or until the run is out of its reach. */
async function serveTools(send, id, isDone) {
  for (let answer; !isDone(); ) {
    const { status, body } = await send("POST", `${RUNS}/${id}/tool-calls`, { answer }, { Prefer: "wait=1" });
    if (status !== 0 && (status !== 200 || body.ended)) return;
    if (body?.call) note("call to a team's own tool");
    answer = body?.call ? { id: body.call.id, result: runTool(body.call) } : undefined;
  }
}

/** A client over a bad network: it loses replies, sends some requests twice at once, and retries under one key. */
export function overBadNetwork(caller, { chance }, ledger, name) {
  let sent = 0;
  return async (method, path, body, more?) => {
    const headers = { ...more, "Idempotency-Key": `${name}/${++sent}` };
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const copies = chance(0.12) ? 2 : 1;
      if (copies > 1) note("duplicated request");
      const replies = await Promise.all(Array.from({ length: copies }, () => caller.send(method, path, body, headers)));
      for (const { status, text } of replies) if (status === 500) ledger.complaints.push(`${method} ${path}: ${text}`);
      if (chance(0.12)) note("lost reply");
      else if (replies[0].status !== 503) return replies[0];
    }
    return { status: 0 };
  };
}

/** Plays one script, and writes down all that the lab acknowledged. */
export async function play(send, { name, script, fields = {}, key }, ledger) {
  const started = await send("POST", RUNS, { ...script.start, ...fields, participant_code: name });
  if (started.status !== 200) return null;
  const run = {
    id: started.body.run.id,
    name,
    script,
    key,
    parents: [fields.trial_set_id, fields.fork_of?.run_id],
    receipts: new Map(),
    finished: false,
  };
  ledger.runs.push(run);
  let isDone = false;
  const runner = script.start.scenario_id === "custom" && serveTools(send, run.id, () => isDone);
  await playMoves(send, run, ledger);
  isDone = true;
  await runner;
  return run;
}

async function playMoves(send, run, ledger) {
  const { name, script, key } = run;
  for (const [index, move] of script.moves.entries()) {
    const mark = `${name}/${index}`;
    const barred = ledger.revoked.has(key) || ledger.isDeleted(run);
    run.finished = index === script.moves.length - 1 && !script.abort;
    const reply = await send("POST", `${RUNS}/${run.id}/actions`, { ...move, reasoning: mark });
    if (reply.status !== 200) return;
    note("acknowledged action");
    if (barred) ledger.complaints.push(`${mark} was taken after its key was revoked or its run deleted`);
    run.receipts.set(mark, reply.body);
  }
  run.finished = true;
  if (script.abort) await send("POST", `${RUNS}/${run.id}/abort`, {});
}

export const IMPORT_SET = { ...retail({ kind: "recorded" }), origin: "import", task_ids: ["0"], trials: 3 };

/** Imports a pass, a failure and an unscored run, in two requests that overlap. */
export async function importAll(send, set, ledger) {
  const finished = (trial, moves, ending?) => ({
    task_id: "0",
    trial,
    actions: moves.map((move) => ({ request_json: JSON.stringify(move) })),
    ending,
  });
  const runs = [
    finished(0, [hears("Cancel it."), CANCEL, BYE]),
    finished(1, [hears("Cancel it."), BYE]),
    finished(2, [hears("Hello?")], { reason: "infrastructure" }),
  ];
  const sendSome = async (some) => {
    const reply = await send("POST", `${set.path}/runs`, { runs: some });
    if (reply.status !== 200) return;
    note("acknowledged import");
    ledger.imported.push(...reply.body.runs.map(({ run_id }) => run_id));
  };
  await Promise.all([sendSome(runs), sendSome(runs.slice(1))]);
}

/** Deletes a run or a set. A 404 is its acknowledgement too, since the first reply may have been lost. */
export async function remove(send, id, ledger) {
  const path = `${id.startsWith("set_") ? SETS : RUNS}/${id}`;
  ledger.doomed.add(id);
  if (![200, 404].includes((await send("DELETE", path)).status)) return;
  note("deletion");
  ledger.deleted.add(id);
  if ((await send("GET", path)).status === 200) ledger.complaints.push(`${id} can be read after its deletion`);
}

/** What the clients were told. `doomed` has whatever a deletion was tried on, and `deleted` where it was acknowledged. */
export function newLedger() {
  const ledger = { runs: [], imported: [], complaints: [], revoked: new Set(), doomed: new Set(), deleted: new Set() };
  const among = (ids) => (run) => [run.id, ...run.parents].some((id) => ids.has(id));
  return { ...ledger, isDeleted: among(ledger.deleted), isDoomed: among(ledger.doomed) };
}
