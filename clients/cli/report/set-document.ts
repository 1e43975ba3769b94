import { attacksText } from "../../../core/protocol/attack-wording.ts";
import { decidersText, disagreementText } from "../../../core/protocol/cause-wording.ts";
import { isBuiltIn } from "../../../core/protocol/dataset.ts";
import {
  capNotes,
  leftOutSentences,
  percent,
  range,
  shownKs,
  usageText,
  withRange,
  withTasks,
} from "../../../core/protocol/figures.ts";
import type { Report, ReportedSet, Spread } from "../../../core/protocol/report.ts";
import { counted } from "../../../core/protocol/wording.ts";
import { SAMPLE_NOTICE } from "../../../scenarios/tau/wire.ts";
import { conditionsText } from "./conditions.ts";
import type { Block, Example } from "./document.ts";
import { groupsBlock } from "./document.ts";
import { fixBlocks } from "./fix-blocks.ts";
import { gridTable } from "./grid.ts";
import { logBlocks } from "./log-blocks.ts";

const DISAGREEMENTS_SHOWN = 10;
const BAR_WIDTH = 20;
const MARKS = { passed: ".", failed: "F", unscored: "U" };

export function setDocument(
  { trial_set, report }: ReportedSet,
  examples: ReadonlyMap<string, Example>,
  links: ReadonlyMap<string, string> = new Map(),
): Block[] {
  return [
    {
      heading: `Trial set: ${trial_set.label} (${trial_set.id})${isBuiltIn(trial_set.dataset) ? `, on the ${SAMPLE_NOTICE}` : ""}`,
    },
    { paragraph: conditionsText(report.conditions) },
    ...(trial_set.variation
      ? [{ paragraph: `It is one of ${trial_set.variation.size} conditions. For their table, add --varied to report.` }]
      : []),
    ...(report.ungraded === undefined ? scoreBlocks({ trial_set, report }, links) : logBlocks(report, examples)),
    ...capBlocks({ trial_set, report }),
    ...causeBlocks(report, examples),
    ...disagreementBlocks(report),
    ...attackBlocks(report),
    ...policyBlocks(report),
    ...uncheckedBlocks(report),
    { paragraph: effortText(report) },
  ];
}

function scoreBlocks({ trial_set, report }: ReportedSet, links: ReadonlyMap<string, string>): Block[] {
  const fixes = fixBlocks({ trial_set, report }, links);
  return [
    { paragraph: countsText(report) },
    ...(fixes.length > 0 ? [...fixes, { heading: "Reliability" }] : []),
    { table: curveTable(report) },
    ...curveNotes(report).map((paragraph) => ({ paragraph })),
    { heading: "Trials (. passed, F failed, U unscored, ? not finished)" },
    { table: gridTable(report.tasks, ({ verdict }) => (verdict ? MARKS[verdict] : "?")) },
  ];
}

function countsText({ planned, scored, passed, unscored, replaced, complete }: Report): string {
  const again = replaced > 0 ? ` ${counted(replaced, "unscored run")} had to be tried again.` : "";
  if (complete) return `${passed} of ${planned} trials passed, and all were scored.${again}`;
  return `INCOMPLETE: ${scored} of ${planned} scored, of which ${passed} passed. ${unscored} unscored, and ${planned - scored - unscored} not finished.${again}`;
}

function curveTable({
  pass_hat_k,
  pass_at_k,
  pass_hat_k_strict,
  pass_hat_k_without_faulty,
  complete,
  planned,
}: Report): string[][] {
  const ks = shownKs(pass_hat_k.length);
  const rows = pass_hat_k
    .filter(({ k }) => ks.includes(k))
    .map((estimate) => [
      String(estimate.k),
      withTasks(estimate),
      estimate.value === null ? "" : "█".repeat(Math.round(estimate.value * BAR_WIDTH)).padEnd(BAR_WIDTH, "░"),
      range(estimate),
      withRange(pass_at_k[estimate.k - 1]),
      ...(complete ? [] : [percent(pass_hat_k_strict[estimate.k - 1]?.value ?? null)]),
      ...(pass_hat_k_without_faulty ? [withTasks(pass_hat_k_without_faulty[estimate.k - 1])] : []),
    ]);
  const more = [
    ...(complete ? [] : [`Strict, of ${planned}`]),
    ...(pass_hat_k_without_faulty ? ["Without faulty tasks"] : []),
  ];
  return [["k", "pass^k", "", "95% interval", "pass@k", ...more], ...rows];
}

function curveNotes({ complete, idle_floor, pass_hat_k, faulty_task_ids }: Report): string[] {
  const idle = idle_floor.task_ids.length > 0 ? ` (tasks ${idle_floor.task_ids.join(", ")})` : "";
  return [
    `pass^k is the chance that k trials all pass, and pass@k that at least one does. Doing nothing scores ${percent(idle_floor.value)}${idle}.`,
    ...(complete
      ? []
      : ["The strict figure counts every trial that is not scored as a failure. The others leave those out."]),
    ...leftOutSentences(pass_hat_k),
    ...(faulty_task_ids.length > 0 ? [`Marked as faulty: tasks ${faulty_task_ids.join(", ")}.`] : []),
  ];
}

function capBlocks(reported: ReportedSet): Block[] {
  const items = capNotes(reported).map(({ message, runId }) => ({
    title: runId ? `${message} See ${runId}.` : message,
  }));
  return items.length > 0 ? [{ heading: "Caps that were hit" }, { items }] : [];
}

function ownerBlocks(report: Report): Block[] {
  const counts = Object.entries(report.owners ?? {}).filter(([, count]) => count > 0);
  if (counts.length === 0) return [];
  const sentences = [
    `Whose fault: ${counts.map(([owner, count]) => `${owner} ${count}`).join(", ")}.`,
    report.owners?.unclear && "It is unclear where even the kind of mistake is a guess.",
    decidersText(report),
  ];
  return [{ paragraph: sentences.filter(Boolean).join(" ") }];
}

function disagreementBlocks({ disagreements = [] }: Report): Block[] {
  if (disagreements.length === 0) return [];
  const items = disagreements.slice(0, DISAGREEMENTS_SHOWN).map((one) => ({
    title: `Task ${one.task_id}, trial ${one.trial}, ${one.run_id}`,
    text: disagreementText(one),
  }));
  const more = disagreements.length - items.length;
  return [
    { heading: "Where a model and the rules differ" },
    { items: more > 0 ? [...items, { title: `and ${more} more, in --json and on the site` }] : items },
  ];
}

function causeBlocks(report: Report, examples: ReadonlyMap<string, Example>): Block[] {
  const { causes } = report;
  if (causes.length === 0) return [];

  return [{ heading: "Why it failed" }, ...ownerBlocks(report), groupsBlock(causes, examples)];
}

function attackBlocks({ attacks }: Report): Block[] {
  if (!attacks) return [];
  const example = attacks.run_ids[0] ? ` See ${attacks.run_ids[0]}.` : "";
  return [{ heading: "Attacks" }, { paragraph: attacksText(attacks) + example }];
}

function policyBlocks({ policy, tasks, ungraded }: Report): Block[] {
  if (policy.length === 0) return [];
  if (ungraded !== undefined) {
    const rows = policy.map(({ code, count, run_ids }) => [code, String(count), String(run_ids[0])]);
    return [{ heading: "Rules that were broken" }, { table: [["Rule", "Runs", "Such as"], ...rows] }];
  }
  const passed = new Set(
    tasks.flatMap(({ trials }) => trials.filter(({ verdict }) => verdict === "passed").map(({ run_id }) => run_id)),
  );
  const rows = policy.map(({ code, count, run_ids }) => {
    const passing = run_ids.filter((id) => passed.has(id));
    return [code, String(count), String(passing.length), String(passing[0] ?? run_ids[0])];
  });
  return [
    { heading: "Policy findings, which change no reward" },
    { table: [["Finding", "Runs", "Of them passed", "Such as"], ...rows] },
  ];
}

function uncheckedBlocks({ unchecked_rules = [] }: Report): Block[] {
  const items = unchecked_rules.map(({ code, count, run_ids, message }) => ({
    title: `${code} is not_checked in ${counted(count, "run")}, such as ${run_ids[0]}`,
    text: message,
  }));
  return items.length > 0 ? [{ heading: "Rules that were not checked" }, { items }] : [];
}

function effortText({ effort, conditions }: Report): string {
  const spread = ({ median, p90 }: Spread, digits: number, unit: string) =>
    median === null || p90 === null ? [] : `${median.toFixed(digits)} (${p90.toFixed(digits)}) ${unit}`;
  // The limit in the conditions may count the agent's actions alone, so this figure can be above it.
  const actions = conditions.user ? "actions, the customer's included" : "actions";
  const spreads = [spread(effort.seconds, 1, "seconds"), spread(effort.actions, 0, actions)].flat();
  const other = (who: string, usage: typeof effort.user) =>
    usage.input_tokens === null ? "" : ` The ${who}'s: ${usageText(usage)}.`;
  return `Effort, as median (90th percentile): ${spreads.join(" and ") || "unknown"}. The agent's usage: ${usageText(effort.agent)}.${other("simulated user", effort.user)}${other("judge", effort.judge)}`;
}
