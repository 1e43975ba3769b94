import { evictDurableObject, listDurableObjectIds, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import pTimeout from "p-timeout";
import { vi } from "vitest";
import { seededRandom } from "../../core/episode/random.ts";
import { WIRES } from "../support/provider-wires.ts";
import { D1, sweepNow } from "../workerd/lab.ts";

export const tally = {};
export const note = (what) => {
  tally[what] = (tally[what] ?? 0) + 1;
};

/** Each source of faults has its own stream, so that one drawing more or less does not shift the others. */
export function dice(seed, stream) {
  const random = seededRandom(`${seed}/${stream}`);
  return { chance: (share) => random() < share, pick: (list) => list[Math.floor(random() * list.length)], random };
}

/** Wraps the real D1, the clock and the model's server. `heal` ends the faults, and leaves the clock movable. */
export function injectFaults(seed) {
  const [d1, model] = [dice(seed, "d1"), dice(seed, "model")];
  const rates = { d1: d1.pick([0, 0.02, 0.08, 0.2]), model: model.pick([0, 0.5]) };
  let [offsetMs, downFor] = [0, 0];
  const realNow = Date.now;
  vi.spyOn(Date, "now").mockImplementation(() => realNow() + offsetMs);

  const statement = Object.getPrototypeOf(env.DB.prepare("SELECT 1"));
  for (const [owner, method] of [[D1(), "batch"], ...["all", "raw", "run"].map((name) => [statement, name])]) {
    const real = owner[method];
    vi.spyOn(owner, method).mockImplementation(async function (...given) {
      if (d1.chance(rates.d1 / 10)) downFor = 8;
      const when = downFor-- > 0 ? "before" : d1.chance(rates.d1) && d1.pick(["before", "after"]);
      const result = when === "before" ? null : await real.apply(this, given);
      if (!when) return result;
      note(`D1 error ${when} the commit`);
      throw new Error("D1_ERROR: Network connection lost.");
    });
  }

  vi.spyOn(globalThis, "fetch").mockImplementation(async (_url, { body }) => {
    await scheduler.wait(Math.floor(8 * model.random()));
    if (model.chance(rates.model)) {
      note("failed model call");
      return Response.json({ error: { message: "No." } }, { status: model.pick([400, 401]) });
    }
    const text = body.includes("All done.") ? "Thanks. ###STOP###" : "Please cancel my order.";
    return Response.json(WIRES.chat.write({ text, calls: [] }, "tiny"));
  });

  return {
    passMinutes(minutes) {
      offsetMs += minutes * 60_000;
    },
    heal() {
      [rates.d1, rates.model, downFor] = [0, 0, 0];
    },
  };
}

/** What can happen to an object, or to the whole lab, at any moment. */
export function upsets(faults) {
  const stub = (id) => env.EPISODES.getByName(id);
  const reset = (object) => runInDurableObject(object, (_episode, state) => state.abort("reset"));
  return {
    // The helper waits for the object to be idle, and for ever if it is reset meanwhile.
    eviction: (id) => pTimeout(evictDurableObject(stub(id)), { milliseconds: 1000, message: false }),
    "reset in mid-request": (id) => reset(stub(id)),
    "reset of every object": async () =>
      Promise.allSettled((await listDurableObjectIds(env.EPISODES)).map((id) => reset(env.EPISODES.get(id)))),
    "alarm, early and twice": (id) => runDurableObjectAlarm(stub(id)).then(() => runDurableObjectAlarm(stub(id))),
    // One that goes after D1 has the trace would leave an object that nothing knows of, as docs/operations.md says.
    "alarm lost": (id) =>
      runInDurableObject(stub(id), async (episode, { storage }) => {
        const playing = storage.sql.exec("SELECT 1 FROM sqlite_master WHERE name = 'episode'").toArray().length > 0;
        if (playing && (await episode.summary(id))?.status === "active") await storage.deleteAlarm();
      }),
    "time passing, so alarms are late": (_id, { pick }) => faults.passMinutes(pick([1, 2, 2, 5, 31])),
    sweep: (_id, { pick }) => sweepNow(pick(["repair", "repair", "retention"])),
  };
}
