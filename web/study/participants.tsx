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
const CHANGES = ["participant"];

type Edit = { id: string; change: ParticipantChange };

interface Props {
  study: Study;
  onChange(study: Study): void;
}

export function ParticipantTable({ study, onChange }: Props): ReactNode {
  // One scope, so quick clicks are saved in the order in which they were made.
  const edit = useMutation({
    mutationKey: CHANGES,
    scope: { id: "study" },
    mutationFn: ({ id, change }: Edit) => lab.changeParticipant(id, change),
    onSuccess: onChange,
  });
  const unsaved = useMutationState({
    filters: { mutationKey: CHANGES, status: "pending" },
    select: ({ state }) => state.variables as Edit,
  });
  const shown = (one: Participant): Required<ParticipantChange> =>
    Object.assign(
      { ...one, ...Object.fromEntries(RECRUITMENT.map((step) => [step, one[`${step}_at`] !== null])) },
      ...unsaved.filter(({ id }) => id === one.id).map(({ change }) => change),
    );

  const status = (one: Participant) => (
    <span className="steps">
      {RECRUITMENT.map((step) => (
        <label key={step} className="choice">
          <input
            type="checkbox"
            aria-label={`${one.code} ${step}`}
            checked={shown(one)[step]}
            onChange={({ target }) => edit.mutate({ id: one.id, change: { [step]: target.checked } })}
          />
          {step}
        </label>
      ))}
    </span>
  );
  const answers = STUDY.gates.map(
    ({ outcome, question }): Column<Participant> => [
      HEADINGS[outcome],
      (one: Participant) => (
        <select
          aria-label={`${one.code}: ${question}`}
          value={Object.keys(ANSWERS).find((answer) => ANSWERS[answer] === shown(one)[outcome])}
          onChange={({ target }) => edit.mutate({ id: one.id, change: { [outcome]: ANSWERS[target.value] } })}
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
          ["Recruitment", status],
          [
            "Runs that count",
            ({ code, runs }) => (
              <Link href={runsPath({ participant_code: code })}>
                {runs.initial} initial, {runs.rerun} rerun
              </Link>
            ),
          ],
          ...answers,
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
