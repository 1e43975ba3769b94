import { type ReactNode, useState } from "react";
import { Owner } from "../../core/protocol/cause.ts";
import { blamesNobody } from "../../core/protocol/cause-wording.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import type { Run } from "../../core/protocol/run.ts";
import type { Diagnosis } from "../../sdk/wire.ts";
import { lab } from "../api.ts";
import { ActionButton, Field, Form } from "../components/controls.tsx";
import { scrollIntoView } from "../components/write-error.tsx";

export type OnDiagnosis = (diagnosis: Diagnosis) => void;

interface Props {
  run: Run;
  diagnosis: Diagnosis;
  /** The action that a correction starts from, or null if none is selected. */
  selected: number | null;
  onDiagnosis: OnDiagnosis;
}

/** Lets a person confirm or correct a failed run's cause, and take that back. */
export function LabelControls({ run, diagnosis: { cause, label }, selected, onDiagnosis }: Props): ReactNode {
  const [isCorrecting, setCorrecting] = useState(false);
  const done = (diagnosis: Diagnosis) => {
    setCorrecting(false);
    onDiagnosis(diagnosis);
  };
  const correct = (field: (name: string) => string) =>
    lab.label(run.id, {
      action_sequence: Number(field("action")) || null,
      owner: Owner.parse(field("owner")),
      code: field("code") || null,
      note: field("note") || null,
    });
  return (
    <>
      <div className="inline">
        {cause && !label && !blamesNobody(cause) && (
          <ActionButton act={async () => done(await lab.label(run.id, { confirm: true }))}>
            Confirm this cause
          </ActionButton>
        )}
        <button type="button" aria-expanded={isCorrecting} onClick={() => setCorrecting(!isCorrecting)}>
          Correct the cause
        </button>
        {label && <ActionButton act={async () => done(await lab.removeLabel(run.id))}>Undo the label</ActionButton>}
      </div>
      {isCorrecting && (
        <div className="stack correction" ref={scrollIntoView}>
          <Form action="Save label" className="inline label-form" send={correct} onDone={done}>
            {/* The key makes the field follow the timeline's selection. */}
            <Field
              key={selected}
              label="Decisive action"
              name="action"
              type="number"
              min={1}
              max={run.action_count}
              defaultValue={selected ?? ""}
              required={false}
            />
            <label>
              Owner
              <select name="owner" defaultValue={cause?.owner}>
                {Owner.options.map((owner) => (
                  <option key={owner}>{owner}</option>
                ))}
              </select>
            </label>
            <Field
              label="Code (optional)"
              name="code"
              pattern="[a-z][a-z0-9_]{0,59}"
              title="Lower-case letters, digits and _, such as task_wrong"
              required={false}
            />
            <Field label="What happened (optional)" name="note" maxLength={LIMITS.noteChars} required={false} />
          </Form>
        </div>
      )}
    </>
  );
}
