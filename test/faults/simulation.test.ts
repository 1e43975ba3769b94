import { listDurableObjectIds, runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterAll, it } from "vitest";
import { ownContent } from "../support/own-domain.ts";
import { captureLog, newAgent, newOwner, sweepNow } from "../workerd/lab.ts";
import { dice, injectFaults, note, tally, upsets } from "./faults.ts";
import { checkInvariants } from "./invariants.ts";
import { IMPORT_SET, importAll, newLedger, overBadNetwork, ownScript, play, remove, SCRIPTS } from "./players.ts";

// Or else an object would load it, and one that is reset meanwhile would leave the test runner's import hanging.
await import("../../models/model-turns.ts");

const PLAYERS = 8;
const [first, last = first] = env.FAULT_SEEDS.split("-").map(Number);
const SEEDS = Array.from({ length: last - first + 1 }, (_, index) => first + index);

afterAll(() =>
  console.info(`${SEEDS.length} schedules:`, JSON.stringify(Object.fromEntries(Object.entries(tally).sort()), null, 1)),
);

// A seed fixes every choice. How the requests then interleave is up to the real runtime.
it.each(SEEDS)("loses nothing under fault schedule %i", async (seed) => {
  captureLog();
  const owner = await newOwner();
  const keys = [await newAgent(owner), await newAgent(owner), await newAgent(owner)];
  const set = await keys[0].newSet({ max_actions: 3, trials: 2 });
  const imports = await keys[1].newSet(IMPORT_SET);
  const own = ownScript((await keys[0].addDataset(ownContent())).id);
  const [ledger, faults] = [newLedger(), injectFaults(seed)];

  async function player(number) {
    const luck = dice(seed, `player ${number}`);
    const inSet = number < 3;
    const [name, key] = [`p${number}`, inSet ? keys[0] : luck.pick(keys)];
    const send = meddled(overBadNetwork(key, luck, ledger, name));
    // Two of them race for one slot.
    const part = inSet
      ? { script: SCRIPTS[0], fields: set.slot(number % 2) }
      : { script: number === 3 ? own : luck.pick(SCRIPTS) };
    const run = await play(send, { name, key, ...part }, ledger);
    if (run?.script.start.scenario_id !== "missing_apprentice") return;
    const fork = {
      name: `${name} fork`,
      key,
      script: run.script,
      fields: { fork_of: { run_id: run.id, action_sequence: 1 } },
    };
    await Promise.all([
      luck.chance(0.4) &&
        play(overBadNetwork(key, dice(seed, fork.name), ledger, fork.name), fork, ledger).then((forked) =>
          forked?.parents.push(...run.parents),
        ),
      !inSet &&
        luck.chance(0.4) &&
        remove(overBadNetwork(owner, dice(seed, `${name} owner`), ledger, name), run.id, ledger),
    ]);
  }

  const [luck, kinds, underWay] = [dice(seed, "meddler"), Object.entries(upsets(faults)), []];
  const asOwner = overBadNetwork(owner, dice(seed, "owner"), ledger, "owner");
  async function upsetSomething() {
    const [roll, [kind, upset], key, run] = [luck.random(), luck.pick(kinds), luck.pick(keys), luck.pick(ledger.runs)];
    if (roll < 0.03) await remove(asOwner, set.id, ledger);
    else if (roll > 0.97 && (await asOwner("DELETE", key.keyPath)).status === 200) {
      note("revocation");
      ledger.revoked.add(key);
    } else if (run) {
      note(kind);
      // A reset fails the call that asks for it, and an alarm may meet a D1 error.
      await Promise.resolve(upset(run.id, luck)).catch(() => {});
    }
  }
  const meddled =
    (send) =>
    (...request) => {
      if (luck.chance(0.35)) underWay.push(upsetSomething());
      return send(...request);
    };

  const importer = importAll(
    meddled(overBadNetwork(keys[1], dice(seed, "importer"), ledger, "importer")),
    imports,
    ledger,
  );
  await Promise.all([importer, ...Array.from({ length: PLAYERS }, (_, number) => player(number))]);
  await Promise.all(underWay);

  faults.heal();
  faults.passMinutes(31);
  await sweepNow("repair");
  await sweepNow("retention");
  for (const id of await listDurableObjectIds(env.EPISODES)) await runDurableObjectAlarm(env.EPISODES.get(id));
  await checkInvariants(owner, ledger);
});
