import type { Strategy } from "./strategy.ts";
import { act, react } from "./text-actions.ts";
import { toolCalling } from "./tool-calling.ts";

/** The model agents, by the names that --agent takes. */
export const STRATEGIES: Record<string, Strategy> = { "tool-calling": toolCalling, react, act };
