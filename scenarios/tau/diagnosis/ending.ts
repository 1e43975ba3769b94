import { fromFinding, quoteCall, quoteSaid } from "../../../core/diagnosis/candidate.ts";
import { readCrash } from "../../../core/diagnosis/crash.ts";
import { loop } from "../../../core/diagnosis/detectors/loop.ts";
import { lastBy, saidBy } from "../../../core/diagnosis/transcript.ts";
import { quoted } from "../../../core/diagnosis/words.ts";
import type { Candidate } from "../../../core/episode/capabilities.ts";
import type { Finding } from "../../../core/protocol/diagnosis.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { finding, type ServiceCase } from "./case.ts";

/** An ending that cut the run short is decisive. Running out of actions is more often the symptom of something earlier. */
export function endingCandidates(run: ServiceCase): Candidate[] {
  const ending = explainEnding(run);
  const ranOut = ending?.code === "step_limit";
  const lastWords = run.messages.at(-1);
  const evidence = lastWords?.sequence === run.last ? [quoteSaid(lastWords)] : run.allCalls.slice(-1).map(quoteCall);
  const signs = ranOut ? ["fair", "step limit"] : ["decisive", "cut short"];
  const doubts = scriptDoubts(run).map((doubt) => fromFinding(doubt, ["weak", "script"]));
  const typed = ending && { ...ending, details: { fault_type: "other", ...ending.details } };
  return [...(typed ? [fromFinding(typed, signs, evidence)] : []), ...loop(run, ranOut), ...doubts];
}

/** Why a run was cut short, if it was. That is a finding whatever the cause. */
export function explainEnding(run: ServiceCase): Finding | null {
  const { outcome, last, calls } = run;
  const stopped = (code: string, message: string, more = {}) =>
    finding(code, last, message, { stopped: true, ...more });
  switch (outcome.reason) {
    case "user_stop":
      return run.stoppedInThought
        ? finding(
            "stopped_in_thought",
            last,
            "The harness ended the run on a stop token in the customer's private thought.",
            { owner: "user" },
          )
        : null;
    case "transfer":
      return null;
    case "action_limit": {
      const failed = calls.filter(({ ok }) => !ok);
      const errors =
        failed.length > 0
          ? ` ${failed.length} of the calls failed, the last with ${quoted(failed.at(-1)?.output ?? "")}.`
          : "";
      const spent = `${counted(calls.length, "tool call")} and ${counted(saidBy("agent", run).length, "message")}`;
      return stopped(
        "step_limit",
        `The agent used all its actions, on ${spent}, so the run was never graded.${errors}`,
        { fault_type: "goal_partially_completed" },
      );
    }
    case "too_many_errors": {
      const failed = run.allCalls.filter(({ ok }) => !ok);
      const byUser = failed.filter(({ actor }) => actor === "user").length;
      const whose = byUser > 0 ? `, ${byUser} of them the customer's` : "";
      const message = `The run ended at its limit of errors, after ${counted(failed.length, "failed call")}${whose}. The last gave ${quoted(failed.at(-1)?.output ?? "")}.`;
      return finding("too_many_errors", last, message, {
        owner: byUser > failed.length / 2 ? "user" : "agent",
        fault_type: "used_wrong_tool_argument",
      });
    }
    case "agent_failed": {
      const { code, what, said } = readCrash(outcome.detail);
      return stopped(code, `The agent ${what}. ${said}`.trim());
    }
    case "agent_looped":
      return stopped("agent_looped", `The agent went round in circles. ${outcome.detail}`);
    case "aborted_upstream":
      return stopped(
        "aborted_upstream",
        `The run broke off in the harness that recorded it. ${readCrash(outcome.detail).said}`.trim(),
        { owner: "infrastructure" },
      );
    case "tool_crashed":
      return finding(
        "tool_crashed",
        last,
        `At action ${last}, the agent made a call that ends the episode: ${quoted(calls.at(-1)?.output ?? "")}.`,
      );
    case "trace_limit":
      return stopped("trace_limit", "The agent filled the trace with its requests.");
    default:
      return stopped("gave_up", "The agent gave up before the conversation had ended.", {
        fault_type: "goal_partially_completed",
      });
  }
}

export function scriptDoubts(run: ServiceCase): Finding[] {
  const [first] = run.unsureAt;
  if (!first) return [];
  const heard = lastBy("agent", run, first)?.text ?? "";
  const message = `The scripted customer could not follow ${quoted(heard)} and repeated its request, so the script may be the cause.`;
  return [finding("script_may_be_cause", first, message, { owner: "user", action_sequences: run.unsureAt })];
}
