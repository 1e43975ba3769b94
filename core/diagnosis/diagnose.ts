import type { Explanation, ReplayedEpisode } from "../episode/capabilities.ts";
import { replay } from "../episode/replay.ts";
import type { Scenario } from "../episode/scenario.ts";
import type { Diagnosis, Finding } from "../protocol/diagnosis.ts";
import { Count } from "../protocol/fields.ts";
import { verdictOf } from "../protocol/outcome.ts";
import type { Run } from "../protocol/run.ts";
import type { TraceEntry } from "../protocol/trace.ts";
import { VERSIONS } from "../protocol/versions.ts";
import { counted, gist } from "../protocol/wording.ts";
import { checkAgainstRecord, NOT_TRUSTED } from "./against-record.ts";
import { reviewReplies } from "./replies.ts";

/** Increase this whenever the same trace would get a different diagnosis, so that stored causes are refreshed. */
export const ENGINE_VERSION = "5";

const UNSCORED_MESSAGES: Record<string, string> = {
  infrastructure: "The caller reported an outage.",
  episode_interrupted: "No action arrived for 30 minutes.",
  key_revoked: "The run's API key was revoked.",
  judge_missing: "The reward rests on a judge, and the lab has none.",
  budget_exhausted: "The lab's models spent the run's cap of tokens.",
};

const UNEXPLAINED: Explanation = { cause: null, firstDamage: null, others: [] };

/**
 * Explains a run that has ended. It needs only the trace and the scenario, so old runs benefit from a better engine.
 */
export function diagnose(run: Run, trace: readonly TraceEntry[], scenario: Scenario): Diagnosis {
  const episode = replay(scenario, run, trace);
  const explained = withReplyFindings(scenario.diagnostics?.explain(episode) ?? UNEXPLAINED, episode);
  const found = withRecord(explained, checkAgainstRecord(run, episode.actions));
  const explanation = { ...found, cause: found.cause && markInherited(run, found.cause) };
  const verdict = verdictOf(run.outcome);
  const cause = { passed: null, failed: explanation.cause, unscored: unscoredCause(run) }[verdict];
  const findings = [cause, explanation.cause, explanation.firstDamage, ...explanation.others];
  const located = (finding: Finding) => withSourceIndex(finding, episode);

  return {
    schema_version: VERSIONS.diagnosis,
    engine_version: ENGINE_VERSION,
    verdict,
    summary: summarize(run, cause, explanation.others),
    cause: cause && located(cause),
    first_damage: explanation.firstDamage && located(explanation.firstDamage),
    findings: [...new Set(findings)].filter((finding) => finding !== null).map(located),
    ...explanation.panels,
  };
}

/** Where an import's replay cannot be trusted, that is all there is to say. The grader's panels are still shown. */
function withRecord(explanation: Explanation, finding: Finding | null): Explanation {
  if (!finding) return explanation;
  if (finding.code !== NOT_TRUSTED) return { ...explanation, others: [finding, ...explanation.others] };
  return { ...explanation, cause: finding, firstDamage: null, others: [finding] };
}

/** When most of a model's replies could not be played, that explains more than whatever ended the run. */
function withReplyFindings(explanation: Explanation, episode: ReplayedEpisode<unknown>): Explanation {
  const actions = episode.actions.filter(({ actor }) => actor === "agent");
  const { findings, unusable } = reviewReplies(actions);
  const { cause } = explanation;
  // The scenario reports unusable replies as a repeated refusal, which would duplicate the findings about them.
  const others = explanation.others.filter(
    ({ code, action_sequence }) => code !== "repeated_refusal" || !unusable.includes(Number(action_sequence)),
  );
  const [commonest] = findings;
  return cause && commonest && cause.basis !== "proved" && unusable.length > actions.length / 2
    ? { ...explanation, cause: commonest, others: [cause, ...findings, ...others] }
    : { ...explanation, others: [...others, ...findings] };
}

function withSourceIndex(finding: Finding, { actions }: ReplayedEpisode<unknown>): Finding {
  const source_index = Count.safeParse(actions[(finding.action_sequence ?? 0) - 1]?.request.source_index).data;
  return source_index === undefined ? finding : { ...finding, source_index };
}

/** A fork's own agent is not to blame for what was played before it took over. */
function markInherited({ fork_of }: Run, cause: Finding): Finding {
  const { action_sequence, details } = cause;
  if (!fork_of || !action_sequence || action_sequence >= fork_of.action_sequence || details.stopped) return cause;
  const message = `${cause.message} This fork inherited action ${action_sequence} from its parent.`;
  return { ...cause, message, details: { ...details, inherited: true } };
}

function unscoredCause({ outcome }: Run): Finding {
  const code = outcome.reason ?? "infrastructure";
  const what = outcome.detail ? gist(outcome.detail) : (UNSCORED_MESSAGES[code] ?? "The run was cut short.");
  const message = `${what} The run is unscored, and does not count against the agent.`;
  const owner = code === "user_failed" ? "user" : "infrastructure";
  return { code, owner, action_sequence: null, message, basis: "rule", details: {} };
}

function summarize(run: Run, cause: Finding | null, [remark]: Finding[]): string {
  if (!cause) {
    const result = `The agent ${run.outcome.passed ? "won" : "failed"} in ${counted(run.action_count, "action")}.`;
    if (remark?.code === NOT_TRUSTED) return `${remark.message} ${result}`;
    return remark ? `${result} ${remark.message}` : result;
  }
  const better = cause.details.would_have_worked;
  return better ? `${cause.message} What would have worked: ${better.description}.` : cause.message;
}
