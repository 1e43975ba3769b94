import type { ReactNode } from "react";
import type { Note } from "../../core/protocol/evidence.ts";
import { LIMITS } from "../../core/protocol/limits.ts";
import type { Run } from "../../core/protocol/run.ts";
import { FAULTY_TASK_LABEL } from "../../core/protocol/trial-set.ts";
import { lab } from "../api.ts";
import { ActionButton, Form } from "../components/controls.tsx";
import { Time } from "../components/labels.tsx";
import { ActionLink } from "./action-link.tsx";
import { UncheckedBadge } from "./unchecked.tsx";

export type OnNotes = (change: (notes: Note[]) => Note[]) => void;

/** Unsent notes by run id. They are kept outside React, so that a draft survives having to sign in again. */
const drafts = new Map<string, string>();

interface Props {
  run: Run;
  notes: Note[];
  selected: number | null;
  onNotes: OnNotes | undefined;
}

export function NotesCard({ run, notes, selected, onNotes }: Props): ReactNode {
  if (!onNotes && notes.length === 0) return null;
  return (
    <section className="card stack" aria-label="Review notes">
      <h2>
        Review notes <UncheckedBadge />
      </h2>
      {notes.length > 0 && (
        <ul className="rows notes">
          {notes.map(({ id, label, note, action_sequence, author, created_at }) => (
            <li key={id}>
              <p className="prose">
                <ActionLink sequence={action_sequence} />
                <strong>{label === FAULTY_TASK_LABEL ? "This task is faulty." : label}</strong> {note}
              </p>
              <span className="muted">
                {author === "key" ? "A key" : "The owner"}, <Time at={created_at} />
              </span>
              {onNotes && (
                <ActionButton
                  question="Remove this note?"
                  act={() => lab.deleteNote(run.id, id)}
                  onDone={() => onNotes((all) => all.filter((other) => other.id !== id))}
                >
                  Remove
                </ActionButton>
              )}
            </li>
          ))}
        </ul>
      )}
      {onNotes && <NoteForm run={run} selected={selected} onNotes={onNotes} />}
    </section>
  );
}

function NoteForm({ run, selected, onNotes }: Pick<Props, "run" | "selected"> & { onNotes: OnNotes }): ReactNode {
  const add = async (field: (name: string) => string) => {
    const note = await lab.addNote(run.id, {
      label: field("faulty") ? FAULTY_TASK_LABEL : "note",
      note: field("note"),
      action_sequence: field("pinned") ? selected : null,
    });
    if (drafts.get(run.id) === field("note")) drafts.delete(run.id);
    return note;
  };
  return (
    <Form action="Add note" className="inline note-form" send={add} onDone={(note) => onNotes((all) => [...all, note])}>
      <textarea
        name="note"
        aria-label="Note"
        rows={2}
        maxLength={LIMITS.noteChars}
        required
        ref={(area) => {
          if (area) area.value ||= drafts.get(run.id) ?? "";
        }}
        onChange={({ target }) => drafts.set(run.id, target.value)}
      />
      {selected !== null && (
        <label className="choice">
          <input type="checkbox" name="pinned" defaultChecked /> About action {selected}
        </label>
      )}
      <label className="choice" title="Its trial set then also shows its figures without this task.">
        <input type="checkbox" name="faulty" /> This task is faulty
      </label>
    </Form>
  );
}
