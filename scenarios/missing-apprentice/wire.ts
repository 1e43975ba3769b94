import { describeAction } from "../../core/protocol/action.ts";
import type { JsonObject } from "../../core/protocol/json.ts";

// This file holds the scenario's part of the released API. The SDK and the site import nothing else from this folder.

export const TAVERN_ID = "missing_apprentice";

/** The parameters that an action may carry beside its name, as in `{action: "move", direction: "east"}`. */
export type TavernParameters = { direction?: string; target?: string; choice?: number };

/** The same parameters, in the order in which a description of an action gives them. */
export const TAVERN_PARAMETERS = ["direction", "target", "choice"] as const satisfies (keyof TavernParameters)[];

export const TAVERN_EXAMPLES = [
  { action: "move", direction: "east" },
  { action: "call_tool", name: "speak", arguments: '{"target": "npc_barkeep"}' },
];

/** Describes an action in a few words, such as "reply npc_barkeep 2". */
export function describeMove(request: JsonObject): string {
  return describeAction(request, TAVERN_PARAMETERS);
}
