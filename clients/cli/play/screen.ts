import type { ActionResponse } from "../../../core/protocol/action.ts";
import type { TavernView } from "../../../scenarios/missing-apprentice/view.ts";
import { bold, dim, red, wrap } from "../output.ts";

export function responseText(response: ActionResponse): string {
  return response.ok ? wrap(String(response.result.text)) : red(wrap(response.failure.message));
}

/** Shows the reply choices during a dialogue, and otherwise the map beside a list of what is in sight. */
export function viewText(view: TavernView, actionsLeft: number): string {
  if (view.dialogue)
    return view.dialogue.choices.map(({ choice, text }) => `  ${bold(String(choice))}. ${wrap(text, 5)}`).join("\n");

  const { zone, position, health, fight } = view;
  const map = view.map.map((row) => [...row].join(" "));
  const sights = view.in_sight.map(({ id, name, position: { x, y }, distance }) =>
    distance <= 1 ? `${bold(id)} ${name}, within reach` : `${id} ${dim(`${name}, at (${x}, ${y})`)}`,
  );
  const width = map[0]?.length ?? 0;
  const lines = Array.from({ length: Math.max(map.length, sights.length) }, (_, row) =>
    `  ${(map[row] ?? "").padEnd(width)}   ${sights[row] ?? ""}`.trimEnd(),
  );
  const status = [
    `at (${position.x}, ${position.y})`,
    `health ${health.current}/${health.max}`,
    `${actionsLeft} actions left`,
  ];
  if (fight) status.push(`fighting ${fight.target} (health ${fight.health})`);
  return [`${bold(zone.name)}  ${dim(status.join(" · "))}`, ...lines].join("\n");
}
