import type { Check, Finding } from "../../../core/protocol/diagnosis.ts";
import { gives, searchable } from "../grade.ts";
import { type Case, finding, saidBy } from "./transcript.ts";
import { placesOf, quoted } from "./words.ts";

/** A check for each answer that the task requires, with the text that met it, and what there is to say about them. */
export function reviewAnswers(
  run: Case,
  counts: boolean,
): { checks: Check[]; missing: Finding[]; doubtful: Finding[] } {
  const review: ReturnType<typeof reviewAnswers> = { checks: [], missing: [], doubtful: [] };
  for (const [index, output] of run.task.outputs.entries()) {
    const matches = saidBy("agent", run).flatMap(({ sequence, text }) =>
      placesOf(searchable(text), output.toLowerCase()).map((place) => ({ sequence, ...place })),
    );
    const match = matches.find(({ whole }) => whole) ?? matches[0];
    const given = run.final.given[index];
    review.checks.push({
      name: "output",
      counts,
      status: given ? "passed" : "failed",
      message: match
        ? `The answer ${quoted(output)} was found in ${quoted(match.around)}, at action ${match.sequence}.`
        : `The answer ${quoted(output)} was ${given ? "found" : "never given"}.`,
    });
    if (counts && !given) review.missing.push(missingAnswer(run, output));
    const aside = given && !match && run.asides.find(({ text }) => gives(text, output));
    if (counts && aside) {
      const message = `The answer ${quoted(output)} was credited only for text beside the tool call at action ${aside.sequence}, which the customer never saw.`;
      review.doubtful.push(finding("answer_not_heard", aside.sequence, message, { owner: "task", basis: "proved" }));
    }
    if (counts && match && !match.whole) {
      const message = `The answer ${quoted(output)} was credited only because it is part of ${quoted(match.around)}, at action ${match.sequence}.`;
      review.doubtful.push(
        finding("answer_inside_other_text", match.sequence, message, { owner: "task", basis: "proved" }),
      );
    }
  }
  if (review.checks.length === 0) {
    review.checks.push({
      name: "output",
      counts,
      status: "not_checked",
      message: "The task requires no answer.",
    });
  }
  return review;
}

function missingAnswer(run: Case, output: string): Finding {
  const holds = (text: string) => placesOf(searchable(text), output.toLowerCase()).some(({ whole }) => whole);
  const aside = [...run.asides, ...run.thoughts].find(({ text }) => holds(text));
  // A short number is in every record.
  const result = run.calls.find((call) => (output.length > 2 || call.name === "calculate") && holds(call.output));
  const numeric = /^[\d.]+$/.test(output);
  const stated = numeric ? saidBy("agent", run).findLast(({ text }) => /\d/.test(text)) : undefined;

  const where = aside
    ? ` It wrote that ${run.asides.includes(aside) ? "beside a tool call" : "in its private reasoning"} at action ${aside.sequence}, which the customer does not see.`
    : result
      ? ` ${result.name} had shown it at action ${result.sequence}.`
      : run.calls.some(({ tool }) => tool?.kind === "read")
        ? " No tool result had it as such."
        : " The agent had looked nothing up.";
  const at =
    aside?.sequence ?? (result && saidBy("agent", run).find(({ sequence }) => sequence > result.sequence)?.sequence);
  const message = `The agent never told the customer ${quoted(output)}.${where}`;
  return finding("missing_answer", at ?? stated?.sequence ?? run.last, message, {
    fault_type: "goal_partially_completed",
    expected: output,
    shown_at: result?.sequence,
  });
}
