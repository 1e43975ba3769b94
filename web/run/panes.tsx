import type { ReactNode } from "react";
import type { Run } from "../../core/protocol/run.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { Conversation } from "./conversation.tsx";
import { GradingCard } from "./grading.tsx";
import { FaultsCard, Phone } from "./phone.tsx";
import { Scrubber } from "./scrubber.tsx";
import { TavernMap } from "./tavern-map.tsx";
import { sceneOf } from "./tavern-scene.ts";

/** What a pane may draw from. An active run, or a file that fails its seal, has no diagnosis. */
export interface PaneProps {
  run: Run;
  actions: RecordedAction[];
  diagnosis: Diagnosis | undefined;
  selected: number;
  select(sequence: number): void;
}

/** Above the workbench's panes, as its third pane, stacked in that third place, or as a card below it. */
export type Slot = "above" | "beside" | "stacked" | "below";

type Pane = (props: PaneProps) => ReactNode;

interface Kind extends Partial<Record<Slot, Pane>> {
  has(props: PaneProps): boolean;
}

/** The panes for each kind of data that a run may have, in the order in which they are shown. */
const PANES: Record<string, Kind> = {
  map: {
    has: ({ actions }) => actions[0] !== undefined && sceneOf(actions[0].before_observation) !== undefined,
    above: ({ actions, ...props }) => <Scrubber {...props} count={actions.length} />,
    beside: TavernMap,
  },
  phone: {
    has: ({ diagnosis }) => diagnosis?.phone !== undefined,
    stacked: ({ diagnosis, selected }) => <Phone states={diagnosis?.phone ?? []} selected={selected} />,
    below: ({ diagnosis }) => diagnosis && <FaultsCard diagnosis={diagnosis} />,
  },
  conversation: { has: ({ run }) => run.deterministic_inputs.user !== undefined, stacked: Conversation },
  grading: {
    has: ({ diagnosis }) => diagnosis?.checks !== undefined,
    below: ({ diagnosis }) => diagnosis && <GradingCard diagnosis={diagnosis} />,
  },
};

export function panesIn(slot: Slot, props: PaneProps): ReactNode[] {
  return Object.entries(PANES).flatMap(([name, { has, [slot]: Pane }]) =>
    Pane && has(props) ? [<Pane key={name} {...props} />] : [],
  );
}
