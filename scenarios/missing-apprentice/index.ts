import { type Build, buildOf } from "../../core/episode/build.ts";
import type { ReplayedAction } from "../../core/episode/capabilities.ts";
import type { Scenario } from "../../core/episode/scenario.ts";
import { readToolCall } from "../../core/episode/tool-call.ts";
import { digestOf } from "../../core/protocol/digest.ts";
import { ACTIVE, completed, failed } from "../../core/protocol/outcome.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { TAVERN_BASELINES } from "./baselines.ts";
import { explain } from "./diagnosis.ts";
import { cellOf } from "./labels.ts";
import { play } from "./rules.ts";
import { initialState, required, type State } from "./state.ts";
import { briefing, readMove } from "./tools.ts";
import { view } from "./view.ts";
import { describeMove, TAVERN_ID, TAVERN_PARAMETERS } from "./wire.ts";
import { WORLD } from "./world.ts";

const REVISION = "missing-apprentice/2026-08-28";
const MAX_ACTIONS = 150;
/** The build's hash cannot see code. Raise this when the rules, a refusal or the view changes. */
const RULES_VERSION = 1;

export const missingApprentice: Scenario<State> = {
  identity: {
    id: TAVERN_ID,
    schema_version: VERSIONS.scenario,
    revision: REVISION,
    build: digestOf({ revision: REVISION, rules: RULES_VERSION, briefing: briefing(MAX_ACTIONS), world: WORLD }),
  },
  defaultInputs: { task_id: "0", max_actions: MAX_ACTIONS },
  briefing: (inputs) => briefing(inputs.max_actions),
  start: initialState,
  step(state, { request }) {
    const called = readToolCall(request, '{"target": "npc_barkeep"}');
    const read = called.ok ? readMove(called.call) : called;
    return read.ok ? play(state, read.move) : read;
  },
  view,
  outcome({ ending }) {
    if (ending === null) return ACTIVE;
    const { passed, message } = required(WORLD.endings[ending], ending);
    return passed ? completed(ending) : failed(ending, message);
  },
  hidden: () => WORLD.hidden,
  diagnostics: { explain, alignmentKey, actionParameters: TAVERN_PARAMETERS },
};

export const tavernBuild: Build = buildOf(missingApprentice, TAVERN_BASELINES);

/**
 * Actions with the same key are lined up when runs are compared. Replies to one question share a key whatever the
 * choice, and so do visits to one person from any side.
 */
function alignmentKey({ call, before }: ReplayedAction<State>): string {
  const read = call && readMove(call);
  if (!read?.ok) return "invalid";
  const { move } = read;
  if (move.action === "move") return `${cellOf(before)} ${move.direction}`;
  return `${before.zone} ${move.action === "reply" ? before.dialogue?.line : describeMove(move)}`;
}
