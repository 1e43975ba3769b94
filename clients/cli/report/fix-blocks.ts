import {
  fixSizeText,
  NOT_THE_AGENTS,
  type NumberedFix,
  sharesText,
  splitFixes,
  steadinessText,
} from "../../../core/protocol/fix-wording.ts";
import type { Report, ReportedSet } from "../../../core/protocol/report.ts";
import type { Block } from "./document.ts";

const FIXES_EXPLAINED = 5;
const QUOTES_SHOWN = 2;
const FIXES_LISTED = 8;

/** `links` has the site's page for some of the runs, by their ids. */
export function fixBlocks({ trial_set, report }: ReportedSet, links: ReadonlyMap<string, string>): Block[] {
  const shares = report.fixes && sharesText(report);
  if (!shares) return [];
  const { agents, others } = splitFixes(report);
  const steadiness = steadinessText(report);
  const explained = agents.slice(0, FIXES_EXPLAINED).map((fix) => ({
    title: `${fix.number}. ${fix.title}`,
    text: fixSizeText(fix),
    notes: [
      ...(fix.policy ? [{ text: `The policy: “${fix.policy}”` }] : []),
      ...fix.examples
        .slice(0, QUOTES_SHOWN)
        .map((example) => ({ text: exampleText(example), link: links.get(example.run_id) })),
    ],
  }));
  const retest = `To try a change: tavernbench retest ${trial_set.id} --fix 1 --instructions FILE, with your agent's flags.`;
  return [
    { heading: "What to fix" },
    { paragraph: shares },
    ...(agents.length > 0
      ? [{ items: explained }, ...briefly(agents.slice(FIXES_EXPLAINED)), { paragraph: retest }]
      : []),
    ...(others.length > 0 ? [{ paragraph: NOT_THE_AGENTS }, ...briefly(others)] : []),
    ...(steadiness ? [{ paragraph: steadiness }] : []),
  ];
}

/** The examples that `fixBlocks` shows with a link. */
export function linkedExamples(report: Report): NumberedFix["examples"] {
  return splitFixes(report)
    .agents.slice(0, FIXES_EXPLAINED)
    .flatMap(({ examples }) => examples.slice(0, QUOTES_SHOWN));
}

function briefly(fixes: NumberedFix[]): Block[] {
  if (fixes.length === 0) return [];
  const hasGains = fixes.some(({ owner }) => owner === "agent");
  const rows = fixes
    .slice(0, FIXES_LISTED)
    .map(({ number, title, run_ids, task_ids, max_gain }) => [
      `${number}.`,
      String(run_ids.length),
      String(task_ids.length),
      ...(hasGains ? [(max_gain * 100).toFixed(1)] : []),
      title,
    ]);
  const more = fixes.length - rows.length;
  return [
    { table: [["Fix", "Runs", "Tasks", ...(hasGains ? ["Points"] : []), "What goes wrong"], ...rows] },
    ...(more > 0 ? [{ paragraph: `--json and the site have ${more} more.` }] : []),
  ];
}

function exampleText({ run_id, action_sequence, message, quote }: NumberedFix["examples"][number]): string {
  const place = action_sequence ? `${run_id}, action ${action_sequence}` : run_id;
  const words = quote?.replace(/\s+/g, " ");
  return `${place}: ${words && !message.includes(words) ? `“${words}” ` : ""}${message}`;
}
