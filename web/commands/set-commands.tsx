import { type ReactNode, use } from "react";
import type { Report, ReportedSet } from "../../core/protocol/report.ts";
import { agentWords, capWords, instructionWords, isPlayedByCommand, maxCostWords, type Played } from "./agent-words.ts";
import { blank, Command, LocalLab, type Word } from "./command.tsx";

/** A cap that a set would only just meet is likely to stop it again. */
const HEADROOM = 1.25;

export function ResumeCommand(reported: ReportedSet): ReactNode {
  const { id, instructions, variation } = reported.trial_set;
  const played = playedOf(reported);
  // A set is one configuration, so the command would refuse to finish it with another agent.
  if (!isPlayedByCommand(played))
    return (
      <p>
        The command did not play this set. To finish it, have the same program play these trials in <code>{id}</code>.
      </p>
    );
  const words = [
    `run --resume ${id}`,
    ...agentWords(played, use(LocalLab)),
    ...instructionWords(played, instructions !== undefined),
    ...raisedCap(reported),
  ];
  return (
    <>
      <p className="muted">
        {isBeingPlayed(reported.report)
          ? "If its runner has stopped, this ends the active runs unscored and plays what is missing:"
          : "To play just these:"}
      </p>
      <Command words={words} scope={id} />
      {variation && (
        <p className="muted">If a file, a command or an address was varied, give the same --vary in its place.</p>
      )}
    </>
  );
}

export function isBeingPlayed({ tasks }: Report): boolean {
  return tasks.some(({ trials }) => trials.some(({ run_id, verdict }) => run_id && !verdict));
}

export function RetestCommand({ fix, ...reported }: ReportedSet & { fix: number }): ReactNode {
  const { id, instructions } = reported.trial_set;
  const played = playedOf(reported);
  const words = [
    `retest ${id} --fix ${fix} --instructions`,
    blank("FILE", "A file with the instructions to try"),
    ...agentWords(played, use(LocalLab)),
    ...instructionWords(played, instructions !== undefined, "--control-instructions"),
    ...capWords(played),
  ];
  return <Command words={words} scope={id} />;
}

function playedOf({ trial_set: { origin, budget }, report: { conditions } }: ReportedSet): Played {
  return { ...conditions, isImport: origin === "import", budget };
}

/** A resumed set keeps its cap, so the flag is needed only if the rest of the set would not fit under it. */
function raisedCap({ trial_set: { budget, variation }, report: { effort, scored, planned } }: ReportedSet): Word[] {
  const [cap, spent] = [budget?.max_cost_microusd, effort.agent.cost_microusd];
  if (cap === undefined || spent === null) return [];
  const likely = (spent / Math.max(scored, 1)) * planned * (variation?.size ?? 1);
  return likely < cap ? [] : maxCostWords(Math.ceil((HEADROOM * likely) / 1e4) / 100);
}
