import type { ReactNode } from "react";
import { Link } from "wouter";
import { furtherWarnings, namesOf, pairedTaskName, verdictSentence } from "../../core/protocol/figures.ts";
import type { Comparison, ReportedSet, Tally, TrialResult } from "../../core/protocol/report.ts";
import { trialSetPath } from "../../core/protocol/site-paths.ts";
import { counted } from "../../core/protocol/wording.ts";
import { Table } from "../components/table.tsx";
import { AlignLink, Cells } from "./grid.tsx";
import { ReliabilityCard } from "./reliability.tsx";
import { CausesCard, SetMarks } from "./summary.tsx";

const TONES = { better: "passed", worse: "failed", no_clear_difference: "" };

interface Props {
  comparison: Comparison;
  base: ReportedSet;
  other: ReportedSet;
}

export function ComparisonCards({ comparison, base, other }: Props): ReactNode {
  const [baseName, otherName] = namesOf(comparison);
  return (
    <>
      <section className={`card stack diagnosis ${TONES[comparison.verdict]}`} aria-label="Verdict">
        <p className="lead">{verdictSentence(comparison)}</p>
        <p className="muted">
          Before is "{baseName}", and after is "{otherName}".
        </p>
        {furtherWarnings(comparison).map((warning) => (
          <p key={warning}>{warning}</p>
        ))}
      </section>
      <ChangedTasks comparison={comparison} base={base} other={other} />
      {comparison.changed_settings.length > 0 && (
        <Table
          label="Settings that differ"
          stacks
          rows={comparison.changed_settings}
          keyOf={({ name }) => name}
          columns={[
            ["Setting that differs", ({ name }) => <code>{name}</code>],
            ["Before", ({ base }) => base ?? "not set"],
            ["After", ({ other }) => other ?? "not set"],
          ]}
        />
      )}
      <div className="columns">
        <Side side="Before" name={baseName} {...base} />
        <Side side="After" name={otherName} {...other} />
      </div>
    </>
  );
}

function Side({ side, name, ...reported }: ReportedSet & { side: string; name: string }): ReactNode {
  return (
    <div className="stack">
      <h2>
        {side}: <Link href={trialSetPath(reported.trial_set.id)}>{name}</Link> <SetMarks {...reported} />
      </h2>
      <ReliabilityCard report={reported.report} title={`Reliability ${side.toLowerCase()}`} />
      <CausesCard {...reported} title={`Why it failed ${side.toLowerCase()}`} />
    </div>
  );
}

/** Lists the tasks whose pass rate changed, with the largest drop first. */
function ChangedTasks({ comparison, base, other }: Props): ReactNode {
  if (comparison.tasks.length === 0) return null;
  const passRate = ({ passed, scored }: Tally) => passed / scored;
  const trialsIn = ({ report }: ReportedSet, id: string) =>
    report.tasks.find(({ task_id }) => task_id === id)?.trials ?? [];
  const changed = comparison.tasks
    .map((task) => ({ other_task_id: task.task_id, ...task, rateChange: passRate(task.other) - passRate(task.base) }))
    .filter(({ rateChange }) => rateChange !== 0)
    .sort((a, b) => a.rateChange - b.rateChange);
  const results = (set: ReportedSet, id: string, { passed, scored }: Tally) => (
    <>
      {passed} of {scored} <Cells taskId={id} trials={trialsIn(set, id)} />
    </>
  );
  // A diff should contrast a passing trial from the set that did better with a failing trial from the other set.
  const contrastingTrials = ({ task_id, other_task_id, rateChange }: (typeof changed)[number]) => {
    const [before, after] = [trialsIn(base, task_id), trialsIn(other, other_task_id)];
    const [better, worse] = rateChange > 0 ? [after, before] : [before, after];
    const withVerdict = (trials: TrialResult[], wanted: string) => trials.filter(({ verdict }) => verdict === wanted);
    return [...withVerdict(better, "passed"), ...withVerdict(worse, "failed")];
  };
  return (
    <section className="stack" aria-label="Tasks that changed">
      <h2>
        {changed.length} of {counted(comparison.tasks.length, "shared task")} changed
      </h2>
      {changed.length > 0 && (
        <Table
          label="Tasks that changed"
          stacks
          rows={changed}
          keyOf={({ task_id }) => task_id}
          columns={[
            [
              "Task",
              (task) => (
                <>
                  Task {pairedTaskName(task)}{" "}
                  {comparison.regressed_task_ids.includes(task.task_id) && (
                    <span className="badge failed">always passed before</span>
                  )}
                </>
              ),
            ],
            ["Before", (task) => results(base, task.task_id, task.base)],
            ["After", (task) => results(other, task.other_task_id, task.other)],
            [
              "Where they part",
              (task) => comparison.conditions_match && <AlignLink trials={contrastingTrials(task)} />,
            ],
          ]}
        />
      )}
    </section>
  );
}
