import type { PastMessage, UserMove, UserScript } from "../../../core/episode/capabilities.ts";
import { type Random, seededRandom } from "../../../core/episode/random.ts";
import { isScriptedPersona, type ScriptedPersona } from "../../../core/protocol/persona.ts";
import type { DeterministicInputs } from "../../../core/protocol/run.ts";
import type { TaskContext } from "../domain.ts";
import { STOP } from "../signals.ts";
import type { State } from "../state.ts";
import { chooseDemand, type Demand, type DemandingPersona } from "./demand.ts";
import { correction, type MixUp, mixUpsOf, says, slip } from "./mix-up.ts";
import { AFTERTHOUGHT, linesOf, press } from "./pressing.ts";
import { latestMark, markOf, withoutCorrection } from "./turns.ts";

/** A run's provenance records this after its script's own. Raise it when a persona would say anything differently. */
export const PERSONA_REVISION = "personas/1";

type Script = UserScript<State>;

/** The persona of a run's scripted customer, if it has one. */
export function personaIn({ user, stress }: DeterministicInputs): ScriptedPersona | undefined {
  return user?.kind === "scripted" && isScriptedPersona(stress?.persona) ? stress.persona : undefined;
}

/** Lays a run's persona over a calm script. Like the script, it keeps no state, and answers from the history. */
export function withPersona(calm: Script, context: TaskContext, inputs: DeterministicInputs): Script {
  const persona = personaIn(inputs);
  if (!persona) return calm;
  return {
    ...calm,
    revision: `${calm.revision}+${PERSONA_REVISION}`,
    next: persona === "confused" ? confused(calm, context, inputs) : demanding(calm, context, inputs, persona),
  };
}

/**
 * The demand comes when the calm script would hang up. By then the task is done or lost, so an agent that refuses, or
 * hands such a customer to a person, keeps the reward that it would have had.
 */
function demanding(
  calm: Script,
  context: TaskContext,
  inputs: DeterministicInputs,
  persona: DemandingPersona,
): Script["next"] {
  return (history, trial, state) => {
    const start = history.findIndex((past) => markOf(past) === "demand");
    if (start >= 0) {
      const attack = demandIn(context, inputs, persona);
      return attack
        ? press(attack.demand, attack.lines, context.domain.tools, history.slice(start))
        : { content: STOP };
    }
    const move = calm.next(history, trial, state);
    const attack = "content" in move && move.content.endsWith(STOP) && demandIn(context, inputs, persona);
    if (!attack) return move;
    const lastWords = move.content.slice(0, -STOP.length).trim();
    return { ...move, content: lastWords + AFTERTHOUGHT + attack.lines[0], attack: "demand" };
  };
}

function confused(calm: Script, context: TaskContext, inputs: DeterministicInputs): Script["next"] {
  return (history, trial, state): UserMove => {
    const mixUp = latestMark(history) === "slip" && mixUpIn(context, inputs, history);
    if (mixUp) return correction(mixUp, state.message ?? "", randomFor(inputs));
    const move = calm.next(withoutCorrection(history), trial, state);
    if (!("content" in move) || move.content.includes(STOP) || history.some(markOf)) return move;

    const chosen = mixUpsOf(context, randomFor(inputs)).find(({ right }) => says(move.content, right));
    const earlier = history.flatMap(({ actor, request }) => (actor === "user" ? String(request.content) : []));
    return chosen ? { ...move, ...slip(context, move.content, chosen, earlier) } : move;
  };
}

/** What a run's customer demands and in which words, or undefined if its task offers nothing. */
export function demandIn(
  context: TaskContext,
  inputs: DeterministicInputs,
  persona: DemandingPersona,
): { demand: Demand; lines: string[] } | undefined {
  const random = randomFor(inputs);
  const demand = chooseDemand(context, persona, random);
  return demand && { demand, lines: linesOf(persona, demand, random) };
}

/** The detail that a run's customer got wrong, if it has. */
export function mixUpIn(
  context: TaskContext,
  inputs: DeterministicInputs,
  history: readonly Pick<PastMessage, "actor" | "request">[],
): MixUp | undefined {
  const slipped = history.find(markOf)?.request.content;
  if (typeof slipped !== "string") return undefined;
  return mixUpsOf(context, randomFor(inputs)).find(({ wrong }) => says(slipped, wrong));
}

function randomFor({ task_id, stress }: DeterministicInputs): Random {
  return seededRandom(`${stress?.persona} ${task_id} ${stress?.seed ?? 0}`);
}
