import { listDurableObjectIds } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect } from "vitest";
import { findSealFault } from "../../core/protocol/seal.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import { dumpDatabase, ERASED, objectStorage, ok, RUNS } from "../workerd/lab.ts";
import { note } from "./faults.ts";

/** What must hold once the faults have stopped and the alarms and sweeps have had their turn. */
export async function checkInvariants(owner, ledger) {
  expect(ledger.complaints, "nothing is wrong on the way").toEqual([]);
  const listed = ok(await owner.get(`${RUNS}?limit=100`)).runs;
  const names = listed.map(({ participant_code, trial }) => participant_code ?? `import ${trial}`);
  expect(names, "a start or an import makes one run").toEqual([...new Set(names)]);

  const evidence = new Map();
  for (const { id } of listed) {
    evidence.set(id, ok(await owner.get(`${RUNS}/${id}/evidence`)));
    const replay = ok(await owner.get(`${RUNS}/${id}/replay`));
    expect([findSealFault(evidence.get(id)), replay.matches], "every run ends, verifies and replays").toEqual([
      null,
      true,
    ]);
    note(`run that ended as ${evidence.get(id).run.outcome.reason}`);
  }

  const stored = await dumpDatabase();
  for (const run of ledger.runs) {
    if (ledger.isDeleted(run)) expect(stored.includes(run.id), "nothing deleted comes back").toBe(false);
    else if (!ledger.isDoomed(run)) expect(evidence.has(run.id), "no run is lost").toBe(true);
    if (evidence.has(run.id)) checkRun(run, evidence.get(run.id));
  }
  for (const id of ledger.imported) expect(evidence.has(id), "no imported run is lost").toBe(true);
  for (const { id, outcome, origin } of listed) {
    if (origin !== "import" && !ledger.runs.some((run) => run.id === id))
      expect(outcome.passed, "no outage is scored against an agent").toBeNull();
  }

  for (const id of await listDurableObjectIds(env.EPISODES)) {
    expect(await objectStorage(env.EPISODES.get(id)), "no object is left holding storage").toEqual(ERASED);
  }
  const [counted, held] = await env.DB.prepare(
    "SELECT (SELECT total(stored_bytes) FROM accounts), (SELECT total(length(bytes)) FROM trace_chunks) + (SELECT total(length(bytes)) FROM dataset_chunks) + (SELECT total(length(CAST(text AS BLOB))) FROM run_texts)",
  )
    .raw()
    .then(([row]) => row);
  expect(counted, "the stored bytes add up").toBe(held);
}

function checkRun({ script, receipts, finished }, { run: { outcome }, trace }) {
  const own = actionsOf(trace).filter(({ inherited, request }) => !inherited && request.reasoning);
  const marks = own.map(({ request }) => request.reasoning);
  expect(marks, "every acknowledged action is in its trace exactly once").toEqual([
    ...new Set([...receipts.keys(), ...marks]),
  ]);
  for (const [index, { action_sequence, response }] of [...receipts.values()].entries()) {
    expect(own[index], "a receipt tells what the trace does").toMatchObject({ action_sequence, response });
  }
  if (outcome.passed === null) return;
  const ending = outcome.passed ? "passed" : outcome.reason;
  expect([finished, ending], "no outage is scored against an agent").toEqual([true, script.earns]);
}
