import { domainFor, findDomain } from "../../scenarios/tau/builds.ts";
import { loadDataset } from "../../scenarios/tau/dataset.ts";
import { dumps, loads } from "../../scenarios/tau/python/json.ts";
import { customerService } from "../../scenarios/tau/scenario.ts";
import { localRun } from "./local-run.ts";

export const says = (content) => ({ action: "respond", content });
export const hears = (content) => ({ action: "respond", actor: "user", content });
export const calls = (name, given = {}) => ({ action: "call_tool", name, arguments: given });
export const userCalls = (name, given = {}) => ({ ...calls(name, given), actor: "user" });
export const BYE = hears("Thanks. ###STOP###");

/** A built-in task in a run that needs no lab. `task` replaces some of its fields, and `kind` is its user's. */
export function serviceRun(
  domainId,
  taskId,
  {
    task = {},
    kind = "recorded",
    trial = 0,
    domain = findDomain(domainId),
    content = domain.sample(),
    dataset,
    rules,
    stress,
    max_actions = domain.edition.maxActions,
  } = {},
) {
  const chosen = Object.assign((content.splits.base ?? content.splits.test)[taskId], task);
  const scenario = customerService(domain, dataset ?? loadDataset({ id: "ds_test", content }));
  const task_id = domain.hidesTaskIds ? String(taskId) : chosen.id;
  const deterministic_inputs = {
    ...scenario.defaultInputs,
    task_id,
    max_actions,
    user: { kind },
    ...(rules && { rules }),
    ...(stress && { stress }),
  };
  return localRun(scenario, deterministic_inputs, trial);
}

/** A first-edition domain's built-in data as a second-edition data set, which that edition has none of. */
export function inSecondEdition(domainId, task = {}) {
  const { tables, splits, ...content } = findDomain(domainId).sample();
  const domain = domainFor({ scenario_id: domainId, edition: "tau2-bench" });
  const reshaped = (table, id, text) =>
    dumps(domain.shapes[table](table === "users" ? loads(text).set("user_id", id) : loads(text)));
  return {
    domain,
    content: {
      ...content,
      edition: "tau2-bench",
      tables: Object.fromEntries(
        Object.entries(tables).map(([table, records]) => [
          table,
          records.map(([id, text]) => [id, reshaped(table, id, text)]),
        ]),
      ),
      splits: { base: splits.test.map((own) => ({ ...own, reward_basis: ["DB", "COMMUNICATE"], ...task })) },
    },
  };
}
