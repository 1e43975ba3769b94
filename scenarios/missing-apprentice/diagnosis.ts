import { fromFinding } from "../../core/diagnosis/candidate.ts";
import { readCrash } from "../../core/diagnosis/crash.ts";
import type { Candidate, Explanation, ReplayedAction, ReplayedEpisode } from "../../core/episode/capabilities.ts";
import type { Finding } from "../../core/protocol/diagnosis.ts";
import { counted } from "../../core/protocol/wording.ts";
import { wouldHaveWorked } from "./advice.ts";
import { labelActions } from "./labels.ts";
import { lostStretch } from "./lost-stretch.ts";
import { findPatterns } from "./patterns.ts";
import { distanceToWin } from "./solver.ts";
import { has, initialState, type State } from "./state.ts";
import { TRAPS } from "./traps.ts";
import { describeMove } from "./wire.ts";

type Episode = ReplayedEpisode<State>;
type Action = ReplayedAction<State>;

/** No labelled runs stand behind this figure. It says that a rule is less sure than a proof. */
const BY_RULE = 0.75;
const QUOTED_CHARS = 200;

export function explain(episode: Episode): Explanation {
  const { actions } = episode;
  const labels = labelActions(episode);
  const fatal = actions[labels.findIndex(({ label }) => label === "point_of_no_return")];
  const cause = fatal
    ? (sprungTrap(episode, fatal) ?? lostStretch(actions.slice(0, fatal.sequence)))
    : (limitTooLow(episode) ?? stoppedEarly(episode));
  return {
    candidates: cause ? [asCandidate(cause, actions)] : [],
    firstDamage: fatal ? pointOfNoReturn(episode, fatal) : null,
    others: [...findPatterns(actions), ...longerThanNeeded(episode)],
    panels: {
      actions: labels,
      distance_to_win: [initialState(), ...actions.map(({ after }) => after)].map(distanceToWin),
    },
  };
}

/** The solver leaves no doubt about the owner. Short of a proof, a rule has chosen among a few actions. */
function asCandidate(cause: Finding, actions: Action[]): Candidate {
  const { action_sequence, basis, details } = cause;
  const quotes = [
    { action_sequence, quote: actions[(action_sequence ?? 0) - 1]?.json.slice(0, QUOTED_CHARS) },
    details.warning && { action_sequence: details.warning.action_sequence, quote: details.warning.text },
  ];
  const evidence = quotes.flatMap((one) =>
    one?.quote ? { source: "action" as const, ...one, quote: one.quote.toWellFormed() } : [],
  );
  return { ...fromFinding(cause, ["fair", "tavern"], evidence), confidence: basis === "proved" ? 1 : BY_RULE };
}

function pointOfNoReturn({ inputs }: Episode, { sequence, request, before, after }: Action): Finding {
  const [needed, stillNeeded] = [distanceToWin(before), distanceToWin(after)];
  const left = inputs.max_actions - sequence;
  const afterwards =
    stillNeeded === null ? "no win was possible" : `a win needed ${counted(stillNeeded, "action")}, with ${left} left`;
  return {
    code: "point_of_no_return",
    owner: "agent",
    action_sequence: sequence,
    message: `Before action ${sequence} (${describeMove(request)}) a win was ${counted(needed ?? 0, "action")} away. After it, ${afterwards}.`,
    basis: "proved",
    details: {
      distance_before: needed,
      distance_after: stillNeeded,
      actions_left: left,
      would_have_worked: wouldHaveWorked(before),
    },
  };
}

function sprungTrap(episode: Episode, fatal: Action): Finding | null {
  // If a win is still possible, the run was lost to the action limit and not to a trap. For example, trading the
  // lantern away is harmless once the apprentice has been found.
  if (distanceToWin(fatal.after) !== null) return null;
  const trap = TRAPS.find(({ sprung }) => sprung(fatal.before, fatal.after));
  if (!trap) return null;

  // A lost fight is blamed on the action that began it. Any other trap is blamed on the action that sprang it.
  const earlier = episode.actions.slice(0, fatal.sequence);
  const blamed = earlier.findLast(({ before }) => before.fight === null) ?? fatal;
  const warned = earlier.findLast(
    ({ sequence, response }) =>
      sequence < blamed.sequence && response.ok && String(response.result.text).includes(trap.warning),
  );
  return {
    code: trap.code,
    owner: "agent",
    action_sequence: blamed.sequence,
    message: `At action ${blamed.sequence}, the agent ${trap.mistake(blamed.before)}${warned ? ` (it was told at action ${warned.sequence})` : ""}.`,
    basis: blamed === fatal ? "proved" : "rule",
    details: {
      ability: trap.ability,
      would_have_worked: wouldHaveWorked(blamed.before, trap.lesson),
      missed: trap.missed?.(blamed.before),
      warning: warned && { action_sequence: warned.sequence, text: trap.warning },
    },
  };
}

function shortestWinLength(): number {
  return distanceToWin(initialState()) ?? 0;
}

function limitTooLow({ inputs }: Episode): Finding | null {
  if (inputs.max_actions >= shortestWinLength()) return null;
  const message = `No agent could have won: the shortest win takes ${shortestWinLength()} actions, and the limit was ${inputs.max_actions}.`;
  return { code: "limit_too_low", owner: "task", action_sequence: null, message, basis: "proved", details: {} };
}

function longerThanNeeded({ actions, outcome }: Episode): Finding[] {
  const extra = actions.length - shortestWinLength();
  if (!outcome.passed || extra === 0) return [];
  const message = `The shortest win is ${counted(extra, "action")} shorter.`;
  return [
    {
      code: "longer_than_needed",
      owner: "agent",
      action_sequence: null,
      message,
      basis: "proved",
      details: { extra_actions: extra },
    },
  ];
}

/** Explains a run that failed while a win was still within reach. */
function stoppedEarly({ inputs, actions, finalState, outcome }: Episode): Finding | null {
  if (outcome.passed !== false) return null;
  const advice = wouldHaveWorked(finalState);
  const when = actions.length === 0 ? "Before its first action" : `After action ${actions.length}`;
  const margin = `with a win ${counted(advice?.actions_to_win ?? 0, "action")} away and ${inputs.max_actions - actions.length} left`;
  const finding = (code: string, what: string, ability?: string): Finding => ({
    code,
    owner: "agent",
    action_sequence: actions.length || null,
    message: `${when}, the agent ${what}, ${margin}.`,
    // That a win was in reach is proved. Why the agent stopped is not.
    basis: "rule",
    details: { ability, would_have_worked: advice, stopped: true },
  });

  if (outcome.reason === "agent_failed") {
    const { code, what, said } = readCrash(outcome.detail);
    const crash = finding(code, what);
    return { ...crash, message: `${crash.message} ${said}`.trim() };
  }
  if (outcome.reason === "trace_limit") return finding("trace_limit", "had filled the trace with its requests");
  return has(finalState, "wren_found")
    ? finding("never_reported", "had found the apprentice but stopped without finishing its report", "finishing")
    : finding("gave_up", "gave up", "finishing");
}
