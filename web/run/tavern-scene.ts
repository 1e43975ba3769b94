import { z } from "zod";
import type { Observation } from "../../core/protocol/run.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";

const Cell = z.object({ x: z.number(), y: z.number() });

/** The parts of a missing_apprentice observation that the site draws. It knows only what the agent saw. */
const Scene = z.object({
  zone: z.object({ id: z.string(), name: z.string() }),
  position: Cell,
  map: z.array(z.string()),
  in_sight: z.array(z.object({ id: z.string(), type: z.string(), name: z.string(), position: Cell })),
  health: z.object({ current: z.number(), max: z.number() }),
  inventory: z.array(z.string()),
  dialogue: z
    .object({
      target: z.string(),
      text: z.string(),
      choices: z.array(z.object({ choice: z.number(), text: z.string() })),
    })
    .nullable(),
  fight: z.object({ target: z.string(), health: z.number() }).nullable(),
});
export type Scene = z.infer<typeof Scene>;

export function sceneOf(observation: Observation): Scene | undefined {
  return Scene.safeParse(observation).data;
}

/** Returns the initial scene and the scene after each action, or null if the run is of another scenario. */
export function scenesOf(actions: RecordedAction[]): Scene[] | null {
  const observations = [actions[0]?.before_observation, ...actions.map(({ after_observation }) => after_observation)];
  return z.array(Scene).safeParse(observations).data ?? null;
}
