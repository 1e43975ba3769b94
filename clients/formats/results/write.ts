import { outputOf, recordedOutputOf } from "../../../core/protocol/action.ts";
import { entriesOf, type RecordedAction } from "../../../core/protocol/trace.ts";
import { dollarsOf, usageOf } from "../../../core/protocol/usage.ts";
import { domainOf } from "../../../scenarios/tau/builds.ts";
import { Task } from "../../../scenarios/tau/wire.ts";
import type { EvidenceExport } from "../../../sdk/wire.ts";

// What the writers of both editions' results files read from an ended run.

export function taskOf({ trace }: EvidenceExport): Task {
  return Task.parse(entriesOf(trace, "episode_cleanup")[0]?.payload.hidden);
}

export function instructionsOf({ trace }: EvidenceExport): string {
  return entriesOf(trace, "episode_started")[0]?.payload.briefing.instructions ?? "";
}

/** The field of a tool call in which the run's build keeps the text that was written beside it. */
export function besideCallIn({ run }: EvidenceExport): "content" | "reasoning" {
  return domainOf(run.scenario)?.edition.hearing.besideCall ?? "content";
}

/** The output of a call as its caller saw it. */
export function outputSeen({ run }: EvidenceExport, { request, response }: RecordedAction): string {
  return recordedOutputOf(run, request) ?? outputOf(response);
}

/** What these actions cost in dollars, or null if that is not known. */
export function dollarsFor(actions: RecordedAction[]): number | null {
  return dollarsOf(usageOf(actions));
}

/** Whether each of the diagnosis's checks of this name passed, in the task's order. One that was not made is left out. */
export function checksNamed({ review }: EvidenceExport, wanted: string): { met: boolean; message: string }[] {
  return (review?.diagnosis?.checks ?? [])
    .filter(({ name, status }) => name === wanted && status !== "not_checked")
    .map(({ status, message }) => ({ met: status === "passed", message }));
}
