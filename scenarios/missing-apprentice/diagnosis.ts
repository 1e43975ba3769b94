import { describeAction } from "../../protocol/action.ts";
import type { Finding } from "../../protocol/diagnosis.ts";
import type { Explanation, ReplayedAction, ReplayedEpisode } from "../scenario.ts";
import { wouldHaveWorked } from "./advice.ts";
import { lostStretch } from "./lost-stretch.ts";
import { distanceToWin } from "./solver.ts";
import { has, type State } from "./state.ts";
import { TRAPS } from "./traps.ts";

type Episode = ReplayedEpisode<State>;
type Action = ReplayedAction<State>;

export function explain(episode: Episode): Explanation {
  const fatal = episode.actions.find(({ after, sequence }) => {
    const distance = distanceToWin(after);
    return distance === null || distance > episode.inputs.max_actions - sequence;
  });
  if (!fatal) return { cause: stoppedEarly(episode), firstDamage: null, others: [] };

  const cause = sprungTrap(episode, fatal) ?? lostStretch(episode.actions.slice(0, fatal.sequence));
  return { cause, firstDamage: pointOfNoReturn(episode, fatal), others: [] };
}

function pointOfNoReturn({ inputs }: Episode, { sequence, request, before, after }: Action): Finding {
  const [needed, stillNeeded] = [distanceToWin(before), distanceToWin(after)];
  const left = inputs.max_actions - sequence;
  const afterwards =
    stillNeeded === null ? "no win was possible" : `a win needed ${actions(stillNeeded)}, with ${left} left`;
  return {
    code: "point_of_no_return",
    owner: "agent",
    action_sequence: sequence,
    message: `Before action ${sequence} (${describeAction(request)}) a win was ${actions(needed ?? 0)} away. After it, ${afterwards}.`,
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
  // Trading the lantern after it has done its work loses nothing, and then it was the actions that ran out.
  if (distanceToWin(fatal.after) !== null) return null;
  const trap = TRAPS.find(({ sprung }) => sprung(fatal.before, fatal.after));
  if (!trap) return null;

  // A lost fight is blamed on the action that began it. Any other trap is sprung outside a fight, so it is its own.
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
    message: `At action ${blamed.sequence}, the agent ${trap.mistake(blamed.before)}`,
    basis: blamed === fatal ? "proved" : "rule",
    details: {
      ability: trap.ability,
      would_have_worked: wouldHaveWorked(blamed.before, trap.lesson),
      warning: warned && { action_sequence: warned.sequence, text: trap.warning },
    },
  };
}

/** The run ended with a win still in reach. */
function stoppedEarly({ inputs, actions: played, finalState, outcome }: Episode): Finding | null {
  if (outcome.passed !== false) return null;
  const advice = wouldHaveWorked(finalState);
  const when = played.length === 0 ? "Before its first action" : `After action ${played.length}`;
  const margin = `A win was ${actions(advice?.actions_to_win ?? 0)} away, with ${inputs.max_actions - played.length} left.`;
  const finding = (code: string, what: string, ability?: string): Finding => ({
    code,
    owner: "agent",
    action_sequence: played.length || null,
    message: `${when}, the agent ${what} ${margin}`,
    // That a win was in reach is proved. Why the agent stopped is not.
    basis: "rule",
    details: { ability, would_have_worked: advice },
  });

  if (outcome.reason === "agent_failed") return finding("agent_failed", "crashed or hung.");
  if (outcome.reason === "trace_limit") return finding("trace_limit", "had filled the trace with its requests.");
  return has(finalState, "wren_found")
    ? finding("never_reported", "stopped: it had found the apprentice, but never finished its report.", "finishing")
    : finding("gave_up", "gave up.", "finishing");
}

function actions(count: number): string {
  return count === 1 ? "1 action" : `${count} actions`;
}
