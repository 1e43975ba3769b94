import { saidBy } from "../../../core/diagnosis/transcript.ts";
import { placesOf, quoted } from "../../../core/diagnosis/words.ts";
import type { Check, Finding } from "../../../core/protocol/diagnosis.ts";
import { gives, searchable } from "../grade.ts";
import { finding, type ServiceCase } from "./case.ts";

/** A check for each answer that the task requires, with the text that met it, and what there is to say about them. */
export function reviewAnswers(run: ServiceCase, counts: boolean): { checks: Check[]; doubtful: Finding[] } {
  const review: ReturnType<typeof reviewAnswers> = { checks: [], doubtful: [] };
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
