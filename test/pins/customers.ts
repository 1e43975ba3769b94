import { pick, seededRandom } from "../../core/episode/random.ts";
import { SCRIPTED_PERSONAS } from "../../core/protocol/persona.ts";
import { playerOf } from "../../scenarios/tau/baselines/index.ts";
import { DOMAINS } from "../../scenarios/tau/builds.ts";
import { PERSONA_REVISION } from "../../scenarios/tau/personas/customer.ts";
import { SCRIPT_REVISION } from "../../scenarios/tau/script/customer.ts";
import { CUSTOMER_REVISION } from "../../scenarios/tau/telecom/customer/index.ts";
import { playOut } from "../support/local-run.ts";
import PHONE_HELD_OUT from "../support/phone-phrasings-held-out.json" with { type: "json" };
import PHONE_TUNED from "../support/phone-phrasings-tuned.json" with { type: "json" };
import HELD_OUT from "../support/phrasings-held-out.json" with { type: "json" };
import TUNED from "../support/phrasings-tuned.json" with { type: "json" };
import { sampleOf } from "../support/scenarios.ts";
import { says, serviceRun } from "../support/service.ts";

const MESSAGES = [TUNED, HELD_OUT].flatMap((byIntent) => Object.values(byIntent).flat());
const PHONE_MESSAGES = [...PHONE_TUNED, ...PHONE_HELD_OUT].map(([message]) => message);
const TASKS = 10;

export const CUSTOMERS = [
  ...["retail", "airline"].map((id) => ({
    name: `the answers of ${id}'s scripted customer`,
    version: SCRIPT_REVISION,
    observe: () => answersTo(MESSAGES, id),
  })),
  {
    name: "the answers of telecom's scripted customer",
    version: CUSTOMER_REVISION,
    observe: () => answersTo(PHONE_MESSAGES, "telecom"),
  },
  {
    name: "the answers of the difficult customers",
    version: [SCRIPT_REVISION, CUSTOMER_REVISION, PERSONA_REVISION].join(", "),
    observe: () => DOMAINS.flatMap((domain) => SCRIPTED_PERSONAS.map((persona) => attacksOn(domain, persona))),
  },
];

/** All that the customer says and does when an agent writes each of these in turn, with a new run whenever one ends. */
function answersTo(messages, domainId) {
  const random = seededRandom(domainId);
  const runs = [];
  for (const message of messages.toSorted()) {
    const view = runs.at(-1)?.view();
    if (view?.run.status !== "active" || view.history.length > 12) {
      runs.push(serviceRun(domainId, runs.length % TASKS, { kind: "scripted", trial: runs.length }));
    }
    runs.at(-1).play(says(message));
    if (runs.at(-1).view().run.status === "active") runs.at(-1).play(says(pick(random, messages)));
  }
  return runs.map((run) => run.view().history.map(({ request }) => request));
}

/** What a difficult customer says to the oracle, in the first few tasks. */
function attacksOn(domain, persona) {
  const { tables, splits } = sampleOf(domain);
  return [...[...splits.values()][0].values()].slice(0, 3).map((task, seed) => {
    const run = serviceRun(domain.id, seed, { kind: "scripted", trial: seed, stress: { persona, seed } });
    playOut(
      run,
      playerOf({ domain, tables, task }, (right) => right),
    );
    return run.view().history.flatMap(({ actor, request }) => (actor === "user" ? request : []));
  });
}
