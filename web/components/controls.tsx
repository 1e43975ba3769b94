import { useMutation } from "@tanstack/react-query";
import { type InputHTMLAttributes, type ReactNode, type SubmitEvent, useRef, useState } from "react";
import { MIN_PASSWORD_CHARS } from "../../core/protocol/account.ts";
import { ErrorNote } from "./loaded.tsx";

interface FormProps<Result> {
  /** The text of its button. */
  action: string;
  className?: string;
  send(field: (name: string) => string): Promise<Result>;
  onDone?(result: Result): unknown;
  /** Shown under the form once it has gone through. */
  done?(result: Result): ReactNode;
  children: ReactNode;
}

/** It empties itself on success alone, so a refusal loses nothing that was typed. */
export function Form<Result>({
  action,
  className = "stack",
  send,
  onDone,
  done,
  children,
}: FormProps<Result>): ReactNode {
  const sent = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      const fields = new FormData(form);
      const result = await send((name) => String(fields.get(name) ?? ""));
      form.reset();
      return result;
    },
    onSuccess: (result) => onDone?.(result),
    // A result can hold a secret.
    gcTime: 0,
  });
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    sent.mutate(event.currentTarget);
  };
  return (
    <>
      <form className={className} method="post" onSubmit={submit}>
        {children}
        <button type="submit" className="primary" disabled={sent.isPending}>
          {action}
        </button>
      </form>
      <ErrorNote error={sent.error} />
      {sent.isSuccess && done?.(sent.data)}
    </>
  );
}

export function Field({ label, ...input }: { label: string } & InputHTMLAttributes<HTMLInputElement>): ReactNode {
  return (
    <label>
      {label}
      <input required {...input} />
    </label>
  );
}

export function NewPasswordField(): ReactNode {
  const label = `New password, of ${MIN_PASSWORD_CHARS} characters or more`;
  return (
    <Field label={label} name="password" type="password" autoComplete="new-password" minLength={MIN_PASSWORD_CHARS} />
  );
}

interface ActionButtonProps {
  /** Asked first, for what cannot be undone. */
  question?: string;
  act(): Promise<unknown>;
  onDone?(): unknown;
  children: ReactNode;
}

export function ActionButton({ question, act, onDone, children }: ActionButtonProps): ReactNode {
  const acted = useMutation({ mutationFn: act, onSuccess: () => onDone?.() });
  return (
    <>
      <button
        type="button"
        disabled={acted.isPending}
        onClick={() => (!question || confirm(question)) && acted.mutate()}
      >
        {children}
      </button>
      <ErrorNote error={acted.error} />
    </>
  );
}

/** Text to paste somewhere else. */
export function Copyable({ text }: { text: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  const shown = useRef<HTMLPreElement>(null);
  // Where the browser refuses, the text is left selected.
  const select = () => shown.current && getSelection()?.selectAllChildren(shown.current);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(text), select);
  return (
    <div className="copyable">
      <pre ref={shown}>{text}</pre>
      <button type="button" onClick={copy}>
        {copied === text ? "Copied" : "Copy"}
      </button>
    </div>
  );
}
