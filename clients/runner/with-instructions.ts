import { sha256Hex } from "../../core/protocol/digest.ts";
import { briefingWith, INSTRUCTIONS_SETTING } from "../../core/protocol/instructions.ts";
import type { Configuration } from "./configuration.ts";

/** Adds a text to the briefing that an agent of any kind reads, and its hash to the agent's settings. */
export function withInstructions(configuration: Configuration, instructions: string | undefined): Configuration {
  if (instructions === undefined) return configuration;
  return {
    ...configuration,
    instructions,
    settings: { ...configuration.settings, [INSTRUCTIONS_SETTING]: sha256Hex(instructions) },
    play({ view, ...episode }) {
      const briefing = briefingWith(view.briefing, instructions);
      return configuration.play({ ...episode, instructions, view: { ...view, briefing } });
    },
  };
}
