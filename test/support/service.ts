import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { dueFromLab, observe, requestFor } from "../../core/episode/progress.ts";
import { recordAction, recordEnding, recordStart, runAt } from "../../core/episode/recorder.ts";
import { checkReplay } from "../../core/episode/replay.ts";
import { aborted } from "../../core/protocol/outcome.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import { domainFor, findDomain } from "../../scenarios/tau/builds.ts";
import { loadDataset } from "../../scenarios/tau/dataset.ts";
import { dumps, loads } from "../../scenarios/tau/python/json.ts";
import { customerService } from "../../scenarios/tau/scenario.ts";
import { Diagnosis } from "../../sdk/wire.ts";
import { newRun } from "./play.ts";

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
    max_actions = domain.edition.maxActions,
  } = {},
) {
  const chosen = Object.assign((content.splits.base ?? content.splits.test)[taskId], task);
  const scenario = customerService(domain, dataset ?? loadDataset({ id: "ds_test", content }));
  const task_id = domain.hidesTaskIds ? String(taskId) : chosen.id;
  const deterministic_inputs = { ...scenario.defaultInputs, task_id, max_actions, user: { kind } };
  const context = { scenario, run: newRun(scenario, deterministic_inputs) };
  let [{ head, entries }] = recordStart(context, []);
  const first_observation = observe(scenario, head.progress);
  const add = (recording) => {
    head = recording.head;
    entries.push(...recording.entries);
  };
  const letUserSpeak = () => {
    while (dueFromLab(scenario, head.progress) === "user") {
      const move = scenario.user.script(deterministic_inputs).next(actionsOf(entries), trial, head.progress.state);
      add(recordAction(context, head, JSON.stringify({ actor: "user", ...requestFor(move) }), 0, { actor: "user" }));
    }
  };
  letUserSpeak();

  return {
    view: () => ({
      run: runAt(context.run, head),
      briefing: scenario.briefing(),
      first_observation,
      observation: observe(scenario, head.progress),
      history: actionsOf(entries),
    }),
    play(...requests) {
      for (const request of requests) {
        add(recordAction(context, head, typeof request === "string" ? request : JSON.stringify(request), 0));
        letUserSpeak();
      }
      return this;
    },
    judge(verdicts) {
      add(
        recordAction(context, head, JSON.stringify({ action: "verdict", actor: "judge", verdicts }), 0, {
          actor: "judge",
        }),
      );
      return this;
    },
    /** Also holds the run to its replay. */
    end() {
      if (head.progress.outcome.status === "active") add(recordEnding(context, head, aborted("aborted"), 0));
      const run = runAt(context.run, head);
      if (!checkReplay(run, entries, scenario).matches) throw new Error("The run does not replay.");
      const diagnosis = Diagnosis.parse(diagnose(run, entries, scenario));
      const policy = diagnosis.findings.filter(({ details }) => details.policy).map(({ code }) => code);
      return { ...run.outcome, ...diagnosis, policy, codes: diagnosis.findings.map(({ code }) => code) };
    },
  };
}

export function playOut(run, choose) {
  while (run.view().run.status === "active") run.play(choose(run.view()));
  return run.end();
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
