import type { Candidate, Explanation, ReplayedEpisode } from "../episode/capabilities.ts";
import { replay } from "../episode/replay.ts";
import type { Scenario } from "../episode/scenario.ts";
import { type Diagnosis, type Finding, GUESS_BELOW, MAX_CANDIDATES, type RuleResults } from "../protocol/diagnosis.ts";
import { asGuess } from "../protocol/guess.ts";
import { NOT_GRADED_TEXT } from "../protocol/log-wording.ts";
import { NOT_GRADED, verdictOf } from "../protocol/outcome.ts";
import { recordedVerdictOf } from "../protocol/recorded-verdict.ts";
import type { Run } from "../protocol/run.ts";
import type { TraceEntry } from "../protocol/trace.ts";
import { VERSIONS } from "../protocol/versions.ts";
import { counted, gist } from "../protocol/wording.ts";
import { checkAgainstRecord, NOT_TRUSTED } from "./against-record.ts";
import { fromFinding } from "./candidate.ts";
import { reviewReplies } from "./detectors/replies.ts";
import { quoteChecker } from "./quotes.ts";
import { type Placed, place, rank } from "./ranker.ts";
import { checkRules } from "./rules/check.ts";
import { sourceIndexAt } from "./source-index.ts";
import { withToolFaults } from "./tool-faults.ts";

/** Increase this whenever the same trace would get a different diagnosis, so that stored causes are refreshed. */
export const ENGINE_VERSION = "13";

/** A runner-up with less of a chance than this is noise. */
const WORTH_SHOWING = 0.005;
/** Another owner for an action that is already listed needs more, since another action tells the reader more. */
const WORTH_REPEATING = 0.25;

const UNSCORED_MESSAGES: Record<string, string> = {
  infrastructure: "The caller reported an outage.",
  episode_interrupted: "No action arrived for 30 minutes.",
  key_revoked: "The run's API key was revoked.",
  judge_missing: "The reward rests on a judge, and the lab has none.",
  budget_exhausted: "The lab's models spent the run's cap of tokens.",
};

const UNEXPLAINED: Explanation = { candidates: [], firstDamage: null, others: [] };

/**
 * Explains a run that has ended. It needs only the trace and the scenario, so old runs benefit from a better engine.
 * `states`, the state after each action, saves the replay.
 */
export function diagnose(
  run: Run,
  trace: readonly TraceEntry[],
  scenario: Scenario,
  states?: readonly unknown[],
): Diagnosis {
  const { episode, explanation, placed } = detect(run, trace, scenario, states);
  const verdict = verdictOf(run.outcome);
  const isLog = run.outcome.reason === NOT_GRADED;
  const located = (finding: Finding): Finding => ({
    ...finding,
    ...sourceIndexAt(episode.actions, finding.action_sequence),
  });
  const likeliest = verdict === "passed" ? [] : shortlist(rank(placed));
  const holds = likeliest.length > 0 ? quoteChecker(trace) : () => false;
  const ranked = likeliest.map((one) => located(worded(run, { ...one, evidence: one.evidence.filter(holds) })));

  const candidates = verdict === "failed" ? ranked : [];
  const cause = verdict === "unscored" && !isLog ? unscoredCause(run) : (candidates[0] ?? null);
  const first_damage = explanation.firstDamage && located(explanation.firstDamage);
  const [leading] = ranked;
  const others = [first_damage, ...explanation.others.map(located)].filter(
    (other) => other && !(other.code === leading?.code && other.action_sequence === leading.action_sequence),
  );
  return {
    schema_version: VERSIONS.diagnosis,
    engine_version: ENGINE_VERSION,
    verdict,
    summary: isLog ? summarizeLog(run, explanation.others) : summarize(run, cause, explanation.others),
    cause,
    candidates,
    first_damage,
    findings: [...new Set([cause, leading, ...others])].filter((finding) => finding !== null && finding !== undefined),
    ...explanation.panels,
  };
}

/** Everything that the detectors see in a run, before it is ranked. */
export function detect(
  run: Run,
  trace: readonly TraceEntry[],
  scenario: Scenario,
  states?: readonly unknown[],
): { episode: ReplayedEpisode<unknown>; explanation: Explanation; placed: Placed[] } {
  const replayed = replay(scenario, run, trace, states);
  const { brokenRules, ...byRules } = checkRules(run.deterministic_inputs.rules ?? [], replayed, scenario);
  const episode = { ...replayed, brokenRules };
  const byScenario = scenario.diagnostics?.explain(episode) ?? UNEXPLAINED;
  const explained = withToolFaults(withReplies(byScenario, episode), episode, scenario);
  const explanation = withRules(withRecord(explained, checkAgainstRecord(run, episode.actions)), byRules);
  return {
    episode,
    explanation,
    placed: place(explanation.candidates, explanation.firstDamage?.action_sequence ?? null),
  };
}

/** Adds the faults in the form of a model's replies, which fit any scenario. */
function withReplies(explanation: Explanation, episode: ReplayedEpisode<unknown>): Explanation {
  const { findings, candidates, unusable, mostAreUnusable } = reviewReplies(
    episode.actions.filter(({ actor }) => actor === "agent"),
  );
  // The scenario reports unusable replies as a repeated refusal, which would duplicate the findings about them.
  const others = explanation.others.filter(
    ({ code, action_sequence }) => code !== "repeated_refusal" || !unusable.includes(Number(action_sequence)),
  );
  // Short of a proof, a scenario's own confidence assumes that the agent was really playing.
  const own = explanation.candidates.map((one) =>
    mostAreUnusable && one.basis !== "proved" ? { ...one, confidence: undefined } : one,
  );
  return {
    ...explanation,
    candidates: own.length > 0 ? [...own, ...candidates] : [],
    others: [...others, ...findings],
  };
}

function withRules(explanation: Explanation, { findings, checks }: RuleResults): Explanation {
  if (checks.length === 0) return explanation;
  const { others, panels } = explanation;
  // An import whose replay is not trusted says so first.
  const [doubts, rest] = [true, false].map((isDoubt) =>
    others.filter(({ code }) => (code === NOT_TRUSTED) === isDoubt),
  );
  return {
    ...explanation,
    others: [doubts ?? [], findings, rest ?? []].flat(),
    panels: { ...panels, checks: [...(panels?.checks ?? []), ...checks] },
  };
}

/** Where an import's replay cannot be trusted, that is all there is to say. The grader's panels are still shown. */
function withRecord(explanation: Explanation, finding: Finding | null): Explanation {
  if (!finding) return explanation;
  if (finding.code !== NOT_TRUSTED) return { ...explanation, others: [finding, ...explanation.others] };
  return {
    ...explanation,
    candidates: [{ ...fromFinding(finding, []), confidence: 0 }],
    firstDamage: null,
    others: [finding],
  };
}

type Ranked = Candidate & { confidence: number };

export function shortlist(ranked: Ranked[]): Ranked[] {
  const isNew = (one: Ranked, index: number) =>
    ranked.findIndex(({ action_sequence }) => action_sequence === one.action_sequence) === index;
  return ranked
    .filter((one, index) => index === 0 || one.confidence >= (isNew(one, index) ? WORTH_SHOWING : WORTH_REPEATING))
    .slice(0, MAX_CANDIDATES);
}

/** Wording comes last, once the confidence is known. */
function worded(
  { fork_of }: Run,
  { signs: _signs, headline, confidence: exact, details: all, ...finding }: Ranked,
): Finding {
  const confidence = Math.round(exact * 100) / 100;
  const plain = headline().toWellFormed();
  const isGuess = confidence < GUESS_BELOW && finding.code !== NOT_TRUSTED;
  const message = isGuess ? asGuess(plain) : plain;
  // A benchmark's own name for a fault applies only to the agent's.
  const { fault_type, ...rest } = all;
  const details = finding.owner === "agent" && fault_type ? all : rest;
  const at = finding.action_sequence;
  if (!fork_of || !at || at >= fork_of.action_sequence || details.stopped)
    return { ...finding, message, confidence, details };
  // A fork's own agent is not to blame for what was played before it took over.
  return {
    ...finding,
    message: `${message} This fork inherited action ${at} from its parent.`,
    confidence,
    details: { ...details, inherited: true },
  };
}

function unscoredCause({ outcome }: Run): Finding {
  const code = outcome.reason ?? "infrastructure";
  const what = outcome.detail ? gist(outcome.detail) : (UNSCORED_MESSAGES[code] ?? "The run was cut short.");
  const message = `${what} The run is unscored, and does not count against the agent.`;
  const owner = code === "user_failed" ? "user" : "infrastructure";
  return { code, owner, action_sequence: null, message, basis: "rule", details: {} };
}

function summarizeLog({ settings }: Run, [remark]: Finding[]): string {
  const { recorded_verdict } = recordedVerdictOf("import", settings.recorded_verdict);
  const sentences = [
    remark?.message,
    recorded_verdict && `The file says that this run ${recorded_verdict}.`,
    NOT_GRADED_TEXT,
  ];
  return sentences.filter(Boolean).join(" ");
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
