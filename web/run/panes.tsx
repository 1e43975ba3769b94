import type { ReactNode } from "react";
import type { Run } from "../../core/protocol/run.ts";
import type { RecordedAction } from "../../core/protocol/trace.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { onDemand } from "../components/on-demand.tsx";
import { Scrubber } from "./scrubber.tsx";
import { TavernMap } from "./tavern-map.tsx";
import { sceneOf } from "./tavern-scene.ts";

const AttackCard = onDemand(async () => (await import("./attack.tsx")).AttackCard);
const FaultsCard = onDemand(async () => (await import("./phone.tsx")).FaultsCard);
const GradingCard = onDemand(async () => (await import("./grading.tsx")).GradingCard);
const RulesCard = onDemand(async () => (await import("./rules.tsx")).RulesCard);

/** The data that every pane receives. An active run, or one whose seal fails, has no diagnosis. */
export interface PaneProps {
  run: Run;
  actions: RecordedAction[];
  diagnosis: Diagnosis | undefined;
  selected: number;
  select(sequence: number): void;
}

/** Where a pane goes: `above` the workbench's columns, `beside` the action detail as the third, or `below` as a card. */
export type Slot = "above" | "beside" | "below";

type Pane = (props: PaneProps) => ReactNode;

interface PaneGroup extends Partial<Record<Slot, Pane>> {
  /** Tells whether the run has the data that these panes show. */
  appliesTo(props: PaneProps): boolean;
}

/** The panes for each kind of data that a run may have, in the order in which they are shown. */
const PANES: Record<string, PaneGroup> = {
  map: {
    appliesTo: ({ actions }) => actions[0] !== undefined && sceneOf(actions[0].before_observation) !== undefined,
    above: ({ actions, ...props }) => <Scrubber {...props} count={actions.length} />,
    beside: TavernMap,
  },
  phone: {
    appliesTo: ({ diagnosis }) => diagnosis?.phone !== undefined,
    below: ({ diagnosis }) => diagnosis && <FaultsCard diagnosis={diagnosis} />,
  },
  attack: {
    appliesTo: ({ diagnosis }) => diagnosis?.attack !== undefined,
    below: ({ diagnosis }) => diagnosis?.attack && <AttackCard attack={diagnosis.attack} />,
  },
  grading: {
    appliesTo: ({ diagnosis }) => diagnosis?.checks !== undefined,
    below: ({ diagnosis }) => diagnosis && <GradingCard diagnosis={diagnosis} />,
  },
  rules: {
    appliesTo: ({ diagnosis }) => diagnosis?.checks?.some(({ rule }) => rule) ?? false,
    below: ({ diagnosis }) => diagnosis && <RulesCard diagnosis={diagnosis} />,
  },
};

export function panesIn(slot: Slot, props: PaneProps): ReactNode[] {
  return Object.entries(PANES).flatMap(([name, { appliesTo, [slot]: Pane }]) =>
    Pane && appliesTo(props) ? [<Pane key={name} {...props} />] : [],
  );
}
