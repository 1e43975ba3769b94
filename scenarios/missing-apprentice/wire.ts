import { describeAction } from "../../core/protocol/action.ts";
import type { JsonObject } from "../../core/protocol/json.ts";

// What the released API says of this scenario. The SDK and the site import this file, and nothing else of the folder.

export const TAVERN_ID = "missing_apprentice";

/** The parameters that an action may carry beside its name, as in `{action: "move", direction: "east"}`. */
export type TavernParameters = { direction?: string; target?: string; choice?: number };

/** The same parameters, in the order in which a description of an action gives them. */
export const TAVERN_PARAMETERS = ["direction", "target", "choice"] as const satisfies (keyof TavernParameters)[];

export const TAVERN_EXAMPLES = [
  { action: "move", direction: "east" },
  { action: "call_tool", name: "speak", arguments: '{"target": "npc_barkeep"}' },
];

/** An action in a few words, such as "reply npc_barkeep 2". */
export function describeMove(request: JsonObject): string {
  return describeAction(request, TAVERN_PARAMETERS);
}
