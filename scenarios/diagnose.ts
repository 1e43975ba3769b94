import type { Diagnosis, Finding } from "../protocol/diagnosis.ts";
import { verdictOf } from "../protocol/outcome.ts";
import type { Run } from "../protocol/run.ts";
import type { TraceEntry } from "../protocol/trace.ts";
import { VERSIONS } from "../protocol/versions.ts";
import { counted, gist } from "../protocol/wording.ts";
import { requireBuild } from "./registry.ts";
import { replay } from "./replay.ts";
import { reviewReplies } from "./replies.ts";
import type { Explanation, ReplayedEpisode } from "./scenario.ts";

/** Goes up when the same trace would get another diagnosis. */
const ENGINE_VERSION = "2";

const UNSCORED: Record<string, string> = {
  infrastructure: "The caller reported an outage.",
  episode_interrupted: "No action arrived for 30 minutes.",
  key_revoked: "The run's API key was revoked.",
};

/** Explains a run that has ended. It is a function of the trace alone, so a better engine improves old runs. */
export function diagnose(run: Run, trace: readonly TraceEntry[]): Diagnosis {
  const scenario = requireBuild(run.scenario);
  const episode = replay(scenario, run, trace);
  const found = withReplies(scenario.diagnose(episode), episode);
  const explanation = { ...found, cause: found.cause && markInherited(run, found.cause) };
  const verdict = verdictOf(run.outcome);
  const cause = { passed: null, failed: explanation.cause, unscored: outage(run) }[verdict];
  const findings = [cause, explanation.cause, explanation.firstDamage, ...explanation.others];

  return {
    schema_version: VERSIONS.diagnosis,
    engine_version: ENGINE_VERSION,
    verdict,
    summary: summarize(run, cause, explanation.others),
    cause,
    first_damage: explanation.firstDamage,
    findings: [...new Set(findings)].filter((finding) => finding !== null),
    ...explanation.solved,
  };
}

/** When most of a model's replies could not be played, that explains more than whatever ended the run. */
function withReplies(explanation: Explanation, { actions }: ReplayedEpisode<unknown>): Explanation {
  const { findings, unusable } = reviewReplies(actions);
  const { cause } = explanation;
  // To the scenario, such replies are one refusal over and over.
  const others = explanation.others.filter(
    ({ code, action_sequence }) => code !== "repeated_refusal" || !unusable.includes(Number(action_sequence)),
  );
  const [commonest] = findings;
  return cause && commonest && cause.basis !== "proved" && unusable.length > actions.length / 2
    ? { ...explanation, cause: commonest, others: [cause, ...findings, ...others] }
    : { ...explanation, others: [...others, ...findings] };
}

/** A fork's own agent is not to blame for what was played before it took over. */
function markInherited({ fork_of }: Run, cause: Finding): Finding {
  const { action_sequence, details } = cause;
  if (!fork_of || !action_sequence || action_sequence >= fork_of.action_sequence || details.stopped) return cause;
  const message = `${cause.message} This fork inherited action ${action_sequence} from its parent.`;
  return { ...cause, message, details: { ...details, inherited: true } };
}

function outage({ outcome }: Run): Finding {
  const code = outcome.reason ?? "infrastructure";
  const what = outcome.detail ? gist(outcome.detail) : (UNSCORED[code] ?? "The run was cut short.");
  const message = `${what} The run is unscored, and does not count against the agent.`;
  return { code, owner: "infrastructure", action_sequence: null, message, basis: "rule", details: {} };
}

function summarize(run: Run, cause: Finding | null, [remark]: Finding[]): string {
  if (!cause) {
    const result = `The agent ${run.outcome.passed ? "won" : "failed"} in ${counted(run.action_count, "action")}.`;
    return remark ? `${result} ${remark.message}` : result;
  }
  const better = cause.details.would_have_worked;
  return better ? `${cause.message} What would have worked: ${better.description}.` : cause.message;
}
