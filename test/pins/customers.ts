import { pick, seededRandom } from "../../core/episode/random.ts";
import { SCRIPT_REVISION } from "../../scenarios/tau/script/customer.ts";
import { CUSTOMER_REVISION } from "../../scenarios/tau/telecom/customer/index.ts";
import PHONE_HELD_OUT from "../support/phone-phrasings-held-out.json" with { type: "json" };
import PHONE_TUNED from "../support/phone-phrasings-tuned.json" with { type: "json" };
import HELD_OUT from "../support/phrasings-held-out.json" with { type: "json" };
import TUNED from "../support/phrasings-tuned.json" with { type: "json" };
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
