import { type Participant, type ParticipantChange, RECRUITMENT, STUDY, type Study } from "../../core/protocol/study.ts";
import { lab } from "../api.ts";

export interface Edit {
  id: string;
  field: keyof ParticipantChange;
  value: boolean | null;
}

/** A participant's ticks and answers, as they are after these edits. */
export function afterEdits(participant: Participant, edits: Edit[]): Required<ParticipantChange> {
  return Object.assign(
    { ...participant, ...Object.fromEntries(RECRUITMENT.map((step) => [step, participant[`${step}_at`] !== null])) },
    ...edits.filter(({ id }) => id === participant.id).map(({ field, value }) => ({ [field]: value })),
  );
}

/** Saves an edit and returns the study. If the edit would fix the cohort, it is saved only once the user agrees. */
export async function saveEdit(edit: Edit): Promise<Study> {
  const { id, field, value } = edit;
  if (RECRUITMENT.some((step) => step === field) && value === (field !== "withdrawn")) {
    // The study is read afresh, because runs that count may have ended since the page loaded.
    const study = await lab.study();
    const ready = study.participants.filter((participant) => isReady(participant, edit)).map(({ code }) => code);
    const question = `This fixes the cohort for good, as ${ready.join(", ")}. Nobody can join or leave it afterwards. Go on?`;
    if (!study.gates && ready.length >= STUDY.cohortSize && !confirm(question)) return study;
  }
  return lab.changeParticipant(id, { [field]: value });
}

function isReady(participant: Participant, edit: Edit): boolean {
  const { qualified, consented, completed, withdrawn } = afterEdits(participant, [edit]);
  const { initial, rerun } = participant.runs;
  const hasRuns = initial >= STUDY.runsNeeded.initial && rerun >= STUDY.runsNeeded.rerun;
  return qualified && consented && completed && !withdrawn && hasRuns;
}
