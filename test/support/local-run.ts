import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { withLostWrites } from "../../core/episode/faults/hindsight.ts";
import { dueFromLab, observe, requestFor, toolInputFor } from "../../core/episode/progress.ts";
import { recordAction, recordEnding, recordStart, runAt } from "../../core/episode/recorder.ts";
import { checkReplay } from "../../core/episode/replay.ts";
import { aborted } from "../../core/protocol/outcome.ts";
import { actionsOf } from "../../core/protocol/trace.ts";
import { Diagnosis } from "../../sdk/wire.ts";
import { newRun } from "./play.ts";

/** A run of any scenario that needs no lab. A scripted user answers by itself, and `runTool` for a team's own tools. */
export function localRun(scenario, deterministic_inputs, trial = 0, runTool?) {
  const context = { scenario, run: newRun(scenario, deterministic_inputs) };
  let [{ head, entries }] = recordStart(context, []);
  const first_observation = observe(scenario, head.progress);
  const add = (recording) => {
    head = recording.head;
    entries.push(...recording.entries);
  };
  const letUserSpeak = () => {
    while (dueFromLab(scenario, head.progress) === "user") {
      const move = scenario.user
        .script(deterministic_inputs)
        .next(withLostWrites(actionsOf(entries), head.progress.faults), trial, head.progress.state);
      add(recordAction(context, head, JSON.stringify({ actor: "user", ...requestFor(move) }), 0, { actor: "user" }));
    }
  };
  letUserSpeak();

  return {
    scenario,
    trace: entries,
    view: () => ({
      run: runAt(context.run, head),
      briefing: scenario.briefing(deterministic_inputs),
      first_observation,
      observation: observe(scenario, head.progress),
      history: actionsOf(entries),
    }),
    play(...requests) {
      for (const request of requests) {
        const json = typeof request === "string" ? request : JSON.stringify(request);
        const input = toolInputFor(scenario, head.progress, json);
        add(recordAction(context, head, json, 0, input ? { toolResultJson: JSON.stringify(runTool(input)) } : {}));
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

/** Lets a policy play until the run ends or it gives up. */
export function playOut(run, policy) {
  for (let view = run.view(); view.run.status === "active"; view = run.view()) {
    const action = policy(view);
    if (!action) break;
    run.play(action);
  }
  return run.end();
}
