import { NOT_GRADED, verdictOf } from "../../core/protocol/outcome.ts";
import type { Run } from "../../core/protocol/run.ts";
import { builtInName } from "../agents/built-in.ts";
import { verdictText } from "./diagnosis-text.ts";
import { bold, dim, printable } from "./output.ts";

/** One line that says which run this is and how it went. */
export function runHeading({ id, outcome, task_id, trial, origin, agent_metadata }: Run): string {
  const verdict =
    outcome.status === "active"
      ? "active"
      : outcome.reason === NOT_GRADED
        ? "not graded"
        : verdictText(verdictOf(outcome));
  const script = builtInName(agent_metadata);
  const place = [
    `task ${printable(task_id)}`,
    trial !== null && `trial ${trial}`,
    origin !== "live" && origin,
    script && `${script} (scripted)`,
  ];
  return `${bold(id)}  ${verdict}  ${dim(place.filter(Boolean).join(", "))}`;
}
