import { useMutation, useMutationState } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { runsPath } from "../../core/protocol/site-paths.ts";
import { type Participant, type ParticipantChange, RECRUITMENT, STUDY, type Study } from "../../core/protocol/study.ts";
import { lab } from "../api.ts";
import { ActionButton } from "../components/controls.tsx";
import { ErrorNote } from "../components/loaded.tsx";
import { type Column, Table } from "../components/table.tsx";

const ANSWERS: Record<string, boolean | null> = { unknown: null, yes: true, no: false };
const HEADINGS = { found_failure: "Found a failure", committed_agent: "Committed an agent", paid: "Paid" };
const EDIT_MUTATION_KEY = ["participant"];

type Edit = { id: string; change: ParticipantChange };

interface Props {
  study: Study;
  onChange(study: Study): void;
}

export function ParticipantTable({ study, onChange }: Props): ReactNode {
  // Mutations that share a scope run one at a time, so quick clicks are saved in the order in which they were made.
  const edit = useMutation({
    mutationKey: EDIT_MUTATION_KEY,
    scope: { id: "study" },
    mutationFn: ({ id, change }: Edit) => lab.changeParticipant(id, change),
    onSuccess: onChange,
  });
  const unsaved = useMutationState({
    filters: { mutationKey: EDIT_MUTATION_KEY, status: "pending" },
    select: ({ state }) => state.variables as Edit,
  });
  const withUnsavedEdits = (participant: Participant): Required<ParticipantChange> =>
    Object.assign(
      { ...participant, ...Object.fromEntries(RECRUITMENT.map((step) => [step, participant[`${step}_at`] !== null])) },
      ...unsaved.filter(({ id }) => id === participant.id).map(({ change }) => change),
    );

  const recruitmentCell = (participant: Participant) => (
    <span className="steps">
      {RECRUITMENT.map((step) => (
        <label key={step} className="choice">
          <input
            type="checkbox"
            aria-label={`${participant.code} ${step}`}
            checked={withUnsavedEdits(participant)[step]}
            onChange={({ target }) => edit.mutate({ id: participant.id, change: { [step]: target.checked } })}
          />
          {step}
        </label>
      ))}
    </span>
  );
  const answerColumns = STUDY.gates.map(
    ({ outcome, question }): Column<Participant> => [
      HEADINGS[outcome],
      (participant: Participant) => (
        <select
          aria-label={`${participant.code}: ${question}`}
          value={Object.keys(ANSWERS).find((answer) => ANSWERS[answer] === withUnsavedEdits(participant)[outcome])}
          onChange={({ target }) => edit.mutate({ id: participant.id, change: { [outcome]: ANSWERS[target.value] } })}
        >
          {Object.keys(ANSWERS).map((answer) => (
            <option key={answer}>{answer}</option>
          ))}
        </select>
      ),
    ],
  );

  return (
    <>
      <ErrorNote error={edit.error} />
      <Table
        label="Participants"
        rows={study.participants}
        keyOf={({ id }) => id}
        columns={[
          ["Code", ({ code }) => <code>{code}</code>],
          ["Recruitment", recruitmentCell],
          [
            "Runs that count",
            ({ code, runs }) => (
              <Link href={runsPath({ participant_code: code })}>
                {runs.initial} initial, {runs.rerun} rerun
              </Link>
            ),
          ],
          ...answerColumns,
          ["Still lacks", ({ lacks }) => lacks.join(", ")],
          [
            "Cohort",
            ({ id, code, in_cohort }) =>
              in_cohort ? (
                <span className="badge">member</span>
              ) : (
                <ActionButton
                  question={`Remove ${code} from the study?`}
                  act={() => lab.removeParticipant(id).then(onChange)}
                >
                  Remove
                </ActionButton>
              ),
          ],
        ]}
      />
    </>
  );
}
