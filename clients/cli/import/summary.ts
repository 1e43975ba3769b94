import { NOT_TRUSTED, type Pattern } from "../../../core/diagnosis/against-record.ts";
import { counted } from "../../../core/protocol/wording.ts";
import type { Repair } from "../../formats/results/results.ts";
import type { Block } from "../report/document.ts";
import type { Disagreement } from "./disagreements.ts";
import type { Regraded } from "./send.ts";

const MAX_LISTED = 10;

/** Each sentence goes on from a count of runs, such as "In 40 runs, ". */
const PATTERNS: Record<Pattern | Repair | "masked", string> = {
  no_tool_call:
    "the file records a pass though the agent never called a tool, so the file is wrong and the lab's failure stands.",
  partial_reward: "the file's reward is neither 0 nor 1, so its harness scores in another way than τ-bench does.",
  other_judge: "this lab's judge decided otherwise than the file's.",
  other_task: "the recorded checks or the customer are not those of the task.",
  other_data:
    "a tool gave other values than it does here, so the file was made on other data or with a changed tool. Add the checkout that made it, and name that with --dataset.",
  changed_tool:
    "a call worked on one side and was refused on the other, so the file was made with a changed tool or on other data.",
  private_thought: "the file records a pass, and its grader may have found the answer in a private thought.",
  masked_text: "the reward differs, and text was masked.",
  unexplained:
    "the reward differs though every output agrees, so the file may have been graded by other rules or against another version of the task.",
  python_arguments: "the arguments of calls that ran were saved as Python, and were read as JSON.",
  agent_stop: "the agent ended the conversation, and a stop was added for the customer so that the run is graded.",
  masked: "a credential was masked.",
};

const OUTPUT_PATTERNS: Record<string, string> = {
  layout: "has other fields, and the same values in those that both have",
  refusal_wording: "is the same refusal in other words",
  values: "has other values",
  status: "is a refusal on one side only",
};

/** Says in a sentence each what stands out in an import: why the lab and the file disagree, and what was altered. */
export function findPatterns(regraded: Regraded[]): { pattern: string; message: string; run_ids: string[] }[] {
  const marks = regraded.flatMap(({ run_id, findings, recorded, isMasked }) =>
    [
      ...findings.map(({ details }) => String(details.pattern)),
      ...recorded.repairs,
      ...(isMasked ? ["masked"] : []),
    ].map((pattern) => ({ pattern, run_id })),
  );
  return [...Map.groupBy(marks, ({ pattern }) => pattern)].map(([pattern, runs]) => ({
    pattern,
    message: `In ${counted(runs.length, "run")}, ${PATTERNS[pattern as Pattern] ?? "the lab and the file disagree."}`,
    run_ids: runs.map(({ run_id }) => run_id),
  }));
}

/** A log has no replay to differ from, so there is only what was altered. */
export function alterations(regraded: Regraded[]): Block[] {
  return findPatterns(regraded).map(({ message }) => ({ paragraph: message }));
}

export function againstTheFile(regraded: Regraded[]): Block[] {
  const disagreements = regraded.flatMap((run) => run.disagreements);
  const ofKind = (...kinds: string[]) => disagreements.filter(({ kind }) => kinds.includes(kind));
  const count = (test: (run: Regraded) => boolean) => regraded.filter(test).length;
  const compared = count(({ outcome, recorded }) => outcome.passed !== null && recorded.recorded_reward !== null);
  const unjudged = count(({ outcome }) => outcome.reason === "judge_missing");
  const distrusted = count(({ findings }) => findings.some(({ code }) => code === NOT_TRUSTED));
  const [outputs, rewordings] = [ofKind("tool_output").length, ofKind("refusal_wording").length];

  const sentences = [
    `${compared - ofKind("reward").length} of ${compared} rewards are as recorded, and ${counted(outputs, "tool output")} ${outputs === 1 ? "differs" : "differ"}.`,
    rewordings > 0 && `${counted(rewordings, "refusal")} ${rewordings === 1 ? "is" : "are"} in other words.`,
    outputs + rewordings > 0 && "Each run keeps what its agent really saw. --json lists each.",
  ];
  const paragraphs = [
    sentences.filter(Boolean).join(" "),
    ...findPatterns(regraded).map(({ message }) => message),
    distrusted > 0 && `The replay of ${counted(distrusted, "run")} cannot be trusted, so nobody is blamed for those.`,
    unjudged > 0 &&
      `That leaves out ${counted(unjudged, "run")} that a judge has yet to score. A verdict in the file is shown, and never scored. The same command tries again.`,
  ];
  const unexplained = ofKind("reward", "ending").filter(({ pattern }) => pattern !== "no_tool_call");
  const items = [
    ...unexplained.slice(0, MAX_LISTED).map(runItem),
    ...outputItems(ofKind("tool_output", "refusal_wording")),
  ];
  return [
    { heading: "Against the file" },
    ...paragraphs.flatMap((paragraph) => (paragraph ? [{ paragraph }] : [])),
    ...(items.length > 0 ? [{ items }] : []),
    ...(unexplained.length > MAX_LISTED
      ? [{ paragraph: `--json lists ${unexplained.length - MAX_LISTED} more.` }]
      : []),
  ];
}

function runItem(one: Disagreement): { title: string; text: string } {
  return {
    title: `The ${one.kind} of ${placeOf(one)}`,
    text: `Recorded: ${one.recorded}. Replayed: ${one.replayed}, in ${one.run_id}.`,
  };
}

/** The two excerpts start on lines of their own, one above the other, so that the difference is easy to see. */
function outputItems(outputs: Disagreement[]): { title: string; notes: { text: string }[] }[] {
  return [...Map.groupBy(outputs, ({ tool, pattern }) => `${tool} ${pattern}`).values()].map((group) => {
    const first = group[0] as Disagreement;
    return {
      title: `${group.length} × the output of ${first.tool} ${OUTPUT_PATTERNS[String(first.pattern)] ?? "differs"}, first in ${placeOf(first)}`,
      notes: [{ text: `Recorded: …${first.recorded}…` }, { text: `Replayed: …${first.replayed}…` }],
    };
  });
}

function placeOf({ task_id, recorded_trial, source_index }: Disagreement): string {
  return `task ${task_id}, trial ${recorded_trial}${source_index === undefined ? "" : `, message ${source_index}`}`;
}
