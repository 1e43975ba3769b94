import { capsText, percent, shownKs, withRange, withTasks } from "../../../core/protocol/figures.ts";
import type { ReportedSet } from "../../../core/protocol/report.ts";
import { setNames } from "../../../core/protocol/set-names.ts";
import { agentText, conditionsText } from "./conditions.ts";
import type { Block } from "./document.ts";

/** Builds a table of pass^k with one row for each set, in the order given. */
export function tableDocument(sets: ReportedSet[]): Block[] {
  const ks = shownKs(Math.max(...sets.map(({ trial_set }) => trial_set.trials)));
  const names = setNames(sets.map(({ trial_set }) => trial_set));
  const rows = sets.map(({ trial_set, report }) => [
    String(names.get(trial_set.id)),
    agentText(report.conditions, { brief: true }),
    ...(report.ungraded === undefined
      ? [
          `${report.scored} of ${report.planned}${report.complete ? "" : ", incomplete"}`,
          percent(report.idle_floor.value),
        ]
      : ["a log, not graded", percent(null)]),
    withRange(report.pass_hat_k[0]),
    ...ks.slice(1).map((k) => withTasks(report.pass_hat_k[k - 1])),
  ]);
  return [
    { heading: "Your configurations" },
    {
      table: [
        ["Set", "Agent", "Scored", "Idle floor", "pass^1 (95% interval)", ...ks.slice(1).map((k) => `pass^${k}`)],
        ...rows,
      ],
    },
    { paragraph: "This is not a ranking. To learn whether two of them really differ, use tavernbench compare." },
    {
      items: sets.map(({ trial_set, report }) => ({
        title: `Set ${names.get(trial_set.id)} (${trial_set.id})`,
        text: `${conditionsText(report.conditions)} ${capsText({ trial_set, report })}`.trimEnd(),
      })),
    },
  ];
}
