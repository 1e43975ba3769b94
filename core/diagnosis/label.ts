import { noSuchAction } from "../episode/command.ts";
import { ApiError, invalidField } from "../protocol/api-error.ts";
import { type Owner, sameBlame } from "../protocol/cause.ts";
import { blamesNobody } from "../protocol/cause-wording.ts";
import type { CauseLabel, Diagnosis, Finding } from "../protocol/diagnosis.ts";
import { withoutPreface } from "../protocol/guess.ts";
import type { LabelRequest } from "../protocol/review-requests.ts";
import type { RecordedAction } from "../protocol/trace.ts";
import { sourceIndexAt } from "./source-index.ts";

const OWNERS: Record<Owner, string> = {
  agent: "the agent",
  user: "the simulated user",
  task: "the task",
  infrastructure: "the infrastructure",
};

/**
 * Turns a person's request into a label. `diagnosis` is the one that they saw. The label holds its own copy of the
 * cause, so that a newer engine cannot change what they agreed to.
 */
export function labelOf(
  diagnosis: Diagnosis,
  actions: readonly RecordedAction[],
  request: LabelRequest,
): Pick<CauseLabel, "cause" | "confirms" | "note"> {
  if (diagnosis.verdict !== "failed")
    throw new ApiError("invalid_request", "Only a failed run has a cause to label. Add a review note instead.");
  const note = request.note?.trim() || null;
  const cause = request.confirm ? presentCause(diagnosis, request) : correction(diagnosis, actions, request, note);
  return {
    cause: {
      ...cause,
      message: withoutPreface(cause.message),
      confidence: 1,
      details: { ...cause.details, labelled: true },
    },
    // Confirming one's own correction leaves it a correction.
    confirms: request.confirm === true && diagnosis.label?.confirms !== false,
    note: note ?? (request.confirm ? (diagnosis.label?.note ?? null) : null),
  };
}

function presentCause({ cause }: Diagnosis, { action_sequence, owner, code }: LabelRequest): Finding {
  if (action_sequence || owner || code)
    throw invalidField("confirm", "confirm keeps the present cause, so it takes no action_sequence, owner or code.");
  if (!cause || blamesNobody(cause))
    throw invalidField("confirm", "The run has no cause to confirm. Give an action_sequence and an owner.");
  return cause;
}

function correction(
  { findings, candidates = [], rules_candidates = [] }: Diagnosis,
  actions: readonly RecordedAction[],
  { action_sequence: given, owner, code }: LabelRequest,
  note: string | null,
): Finding {
  if (!owner) throw invalidField("owner", "Give an owner, or confirm the present cause.");
  const action_sequence = given ?? null;
  if ((action_sequence ?? 0) > actions.length) throw ApiError.from(noSuchAction(actions.length));
  // A policy finding that is no candidate explains no failure, and an earlier label is what is being replaced.
  const known = [
    ...candidates,
    ...rules_candidates,
    ...findings.filter(({ confidence }) => confidence !== undefined),
  ].find(
    (finding) =>
      !finding.details.labelled &&
      !blamesNobody(finding) &&
      sameBlame(finding, { owner, action_sequence }) &&
      finding.code === (code ?? finding.code),
  );
  if (known) return { ...known, message: note ?? known.message };

  const where = action_sequence ? `, at action ${action_sequence}` : "";
  return {
    code: code ?? "other",
    owner,
    action_sequence,
    message: note ?? `A person put this failure down to ${OWNERS[owner]}${where}.`,
    // The released list of bases has no place for a person, which `details.labelled` and `decided_by` stand in for.
    basis: "rule",
    ...sourceIndexAt(actions, action_sequence),
    evidence: [],
    details: {},
  };
}
