import type { Actor } from "../../core/protocol/action.ts";

export const PLAYERS: Record<Actor, string> = { agent: "agent", user: "customer", judge: "judge" };
