import type { ReactNode } from "react";
import { z } from "zod";
import type { Observation } from "../../protocol/run.ts";

/** The parts of a missing_apprentice observation that are drawn. */
const Tavern = z.object({
  zone: z.object({ name: z.string() }),
  map: z.array(z.string()),
  legend: z.string(),
  health: z.object({ current: z.number(), max: z.number() }),
  inventory: z.array(z.string()),
  dialogue: z
    .object({ text: z.string(), choices: z.array(z.object({ choice: z.number(), text: z.string() })) })
    .nullable(),
});

export function Scene({ title, observation }: { title: string; observation: Observation }): ReactNode {
  const tavern = Tavern.safeParse(observation).data;
  return (
    <section className="scene stack" aria-label={title}>
      <h3>
        {title} <span className="muted">{tavern?.zone.name}</span>
      </h3>
      {tavern && (
        <>
          <pre className="map" title={tavern.legend}>
            {tavern.map.join("\n")}
          </pre>
          <p className="muted">
            Health {tavern.health.current}/{tavern.health.max} · {observation.actions_left} actions left · carrying{" "}
            {tavern.inventory.join(", ") || "nothing"}
          </p>
          {tavern.dialogue && (
            <blockquote>
              {tavern.dialogue.text}
              <ol>
                {tavern.dialogue.choices.map(({ choice, text }) => (
                  <li key={choice}>{text}</li>
                ))}
              </ol>
            </blockquote>
          )}
        </>
      )}
      <details>
        <summary>The whole observation</summary>
        <pre>{JSON.stringify(observation, null, 2)}</pre>
      </details>
    </section>
  );
}
