import { useMutation, useMutationState } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { runsPath } from "../../core/protocol/site-paths.ts";
import { type Participant, RECRUITMENT, STUDY, type Study } from "../../core/protocol/study.ts";
import { lab } from "../api.ts";
import { ActionButton } from "../components/controls.tsx";
import { type Column, Table } from "../components/table.tsx";
import { WriteError } from "../components/write-error.tsx";
import { afterEdits, type Edit, saveEdit } from "./save-edit.ts";

const ANSWERS: Record<string, boolean | null> = { unknown: null, yes: true, no: false };
const HEADINGS = { found_failure: "Found a failure", committed_agent: "Committed an agent", paid: "Paid" };
const EDIT_MUTATION_KEY = ["participant"];

const keyOf = ({ id, field }: Omit<Edit, "value">) => `${id} ${field}`;

interface Props {
  study: Study;
  onChange(study: Study): void;
}

export function ParticipantTable({ study, onChange }: Props): ReactNode {
  // A failure stays beside its control until that control is edited again, whatever is edited in between.
  const [failures, setFailures] = useState<Record<string, Error | null>>({});
  const setFailure = (error: Error | null, edit: Edit) => setFailures((all) => ({ ...all, [keyOf(edit)]: error }));
  // Mutations that share a scope run one at a time, so quick clicks are saved in the order in which they were made.
  const edit = useMutation({
    mutationKey: EDIT_MUTATION_KEY,
    scope: { id: "study" },
    mutationFn: saveEdit,
    onMutate: (edit) => setFailure(null, edit),
    onSuccess: (saved) => onChange(saved),
    onSettled: (_saved, error, edit) => setFailure(error, edit),
  });
  const unsaved = useMutationState({
    filters: { mutationKey: EDIT_MUTATION_KEY, status: "pending" },
    select: ({ state }) => state.variables as Edit,
  });
  const failureOf = (participant: Participant, field: Edit["field"], name: string) => (
    <WriteError
      key={field}
      error={failures[keyOf({ id: participant.id, field })] ?? null}
      lead={`${participant.code}, ${name}:`}
    />
  );

  const recruitmentCell = (participant: Participant) => (
    <>
      <span className="steps">
        {RECRUITMENT.map((step) => (
          <label key={step} className="choice">
            <input
              type="checkbox"
              aria-label={`${participant.code} ${step}`}
              checked={afterEdits(participant, unsaved)[step]}
              onChange={({ target }) => edit.mutate({ id: participant.id, field: step, value: target.checked })}
            />
            {step}
          </label>
        ))}
      </span>
      {RECRUITMENT.map((step) => failureOf(participant, step, step))}
    </>
  );
  const answerColumns = STUDY.gates.map(
    ({ outcome, question }): Column<Participant> => [
      HEADINGS[outcome],
      (participant: Participant) => (
        <>
          <select
            aria-label={`${participant.code}: ${question}`}
            value={Object.keys(ANSWERS).find((answer) => ANSWERS[answer] === afterEdits(participant, unsaved)[outcome])}
            onChange={({ target }) =>
              edit.mutate({ id: participant.id, field: outcome, value: ANSWERS[target.value] ?? null })
            }
          >
            {Object.keys(ANSWERS).map((answer) => (
              <option key={answer}>{answer}</option>
            ))}
          </select>
          {failureOf(participant, outcome, HEADINGS[outcome].toLowerCase())}
        </>
      ),
    ],
  );

  return (
    <Table
      label="Participants"
      stacks
      rows={study.participants}
      keyOf={({ id }) => id}
      columns={[
        ["Code", ({ code }) => <code>{code}</code>],
        ["Recruitment", recruitmentCell],
        [
          "Runs that count",
          ({ code, runs }) => (
            <Link href={runsPath({ participant_code: code })}>
              <span className="figure">{runs.initial} initial,</span> <span className="figure">{runs.rerun} rerun</span>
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
  );
}
