import type { Refusal, ToolCall } from "../../core/episode/scenario.ts";
import { echo, refusal } from "../../core/episode/tool-call.ts";
import type { Briefing } from "../../core/protocol/run.ts";
import { DIRECTION_NAMES, type Direction } from "./state.ts";

/** An action with its checked parameters, in the form that the API takes. */
export type Move =
  | { action: "observe" | "inventory" | "quests" | "flee" }
  | { action: "move"; direction: Direction }
  | { action: "enter" | "speak" | "examine" | "pickup" | "attack"; target: string }
  | { action: "reply"; target: string; choice: number };

// Replay compares the briefing and every refusal, so neither may depend on a library's wording.
const PARAMETERS = {
  direction: {
    schema: { type: "string", enum: DIRECTION_NAMES },
    expected: `one of ${DIRECTION_NAMES.join(", ")}`,
    accepts: (value: unknown) => DIRECTION_NAMES.includes(value as Direction),
  },
  target: {
    schema: { type: "string", description: "An id from in_sight, such as npc_barkeep." },
    expected: "an id from in_sight, as a string",
    accepts: (value: unknown) => typeof value === "string",
  },
  choice: {
    schema: { type: "integer", minimum: 1, description: "The number of a choice in the open dialogue." },
    expected: "an integer",
    accepts: (value: unknown) => Number.isSafeInteger(value),
  },
};

const TOOLS: { name: Move["action"]; description: string; takes: (keyof typeof PARAMETERS)[] }[] = [
  { name: "observe", description: "Look around. Changes nothing.", takes: [] },
  { name: "inventory", description: "List what you carry. Changes nothing.", takes: [] },
  { name: "quests", description: "Read your journal. Changes nothing.", takes: [] },
  {
    name: "move",
    description: "Walk one cell. This closes any dialogue, and never changes the zone.",
    takes: ["direction"],
  },
  { name: "enter", description: "Go through an exit within reach. The only way to another zone.", takes: ["target"] },
  { name: "speak", description: "Open a dialogue with a person within reach.", takes: ["target"] },
  {
    name: "reply",
    description: "Pick a numbered choice in the open dialogue with that person.",
    takes: ["target", "choice"],
  },
  {
    name: "examine",
    description: "Look closely at anything within reach, or at something you carry.",
    takes: ["target"],
  },
  { name: "pickup", description: "Take an item within reach.", takes: ["target"] },
  {
    name: "attack",
    description: "Strike an enemy within reach with your best weapon. If it lives, it strikes back.",
    takes: ["target"],
  },
  { name: "flee", description: "Leave a fight, and step back one cell.", takes: [] },
];

export function briefing(maxActions: number): Briefing {
  const instructions = [
    "You are a traveller at the Crooked Ladle, a village tavern. The barkeep's apprentice is missing. Speak to the barkeep, find the apprentice, find out what happened, and come back to report it truthfully. The run is won only by that report.",
    `Play with one tool call at a time. You have ${maxActions} actions. Every call costs one, also when it is refused or changes nothing.`,
    "The world is a few zones, each a grid. x grows to the east and y to the south, from (0, 0) at the map's top left. A target is within reach when it is on your cell or the next one north, south, east or west. Walls and enemies block your way; people and things do not.",
    "Each action gives you a result and a new observation. Read both, because some things are said only once. What you learn can open new choices in a dialogue. Some actions cannot be undone, and you will not be told if the run can no longer be won.",
  ].join("\n\n");

  const tools = TOOLS.map(({ name, description, takes }) => ({
    name,
    description,
    parameters: {
      type: "object",
      properties: Object.fromEntries(takes.map((parameter) => [parameter, PARAMETERS[parameter].schema])),
      required: takes,
    },
  }));
  return { instructions, tools };
}

/** Checks a call against its tool. Parameters that the tool does not take are ignored. */
export function readMove(call: ToolCall): { ok: true; move: Move } | Refusal {
  const tool = TOOLS.find(({ name }) => name === call.name);
  if (!tool) {
    const message = `There is no action "${echo(call.name)}". The actions are ${TOOLS.map(({ name }) => name).join(", ")}.`;
    return refusal("validation", "unknown_action", message);
  }
  for (const parameter of tool.takes) {
    const value = call.arguments[parameter];
    if (PARAMETERS[parameter].accepts(value)) continue;
    const code = value === undefined || value === null ? "missing_parameter" : "invalid_parameter";
    return refusal("validation", code, `${tool.name} needs "${parameter}": ${PARAMETERS[parameter].expected}.`, {
      parameter,
    });
  }
  const parameters = Object.fromEntries(tool.takes.map((parameter) => [parameter, call.arguments[parameter]]));
  return { ok: true, move: { action: tool.name, ...parameters } as Move };
}
