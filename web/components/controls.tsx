import { useMutation } from "@tanstack/react-query";
import { type InputHTMLAttributes, type ReactNode, type SubmitEvent, useRef, useState } from "react";
import { MIN_PASSWORD_CHARS } from "../../core/protocol/account.ts";
import { ErrorNote } from "./loaded.tsx";

interface FormProps<Result> {
  /** The label of the submit button. */
  action: string;
  className?: string;
  /** Submits the form. `field` returns the value of a named input, or "" if there is none. */
  send(field: (name: string) => string): Promise<Result>;
  onDone?(result: Result): unknown;
  /** Renders what is shown under the form after a successful submission. */
  done?(result: Result): ReactNode;
  children: ReactNode;
}

/** A form that resets only on success, so that a refused submission loses nothing that was typed. */
export function Form<Result>({
  action,
  className = "stack",
  send,
  onDone,
  done,
  children,
}: FormProps<Result>): ReactNode {
  const submission = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      const fields = new FormData(form);
      const result = await send((name) => String(fields.get(name) ?? ""));
      form.reset();
      return result;
    },
    onSuccess: (result) => onDone?.(result),
    // The result can hold a secret, so it must not stay in the cache after the form is gone.
    gcTime: 0,
  });
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    submission.mutate(event.currentTarget);
  };
  return (
    <>
      <form className={className} method="post" onSubmit={submit}>
        {children}
        <button type="submit" className="primary" disabled={submission.isPending}>
          {action}
        </button>
      </form>
      <ErrorNote error={submission.error} />
      {submission.isSuccess && done?.(submission.data)}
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
  /** A question that the user must confirm first, for an action that cannot be undone. */
  question?: string;
  act(): Promise<unknown>;
  onDone?(): unknown;
  children: ReactNode;
}

export function ActionButton({ question, act, onDone, children }: ActionButtonProps): ReactNode {
  const mutation = useMutation({ mutationFn: act, onSuccess: () => onDone?.() });
  return (
    <>
      <button
        type="button"
        disabled={mutation.isPending}
        onClick={() => (!question || confirm(question)) && mutation.mutate()}
      >
        {children}
      </button>
      <ErrorNote error={mutation.error} />
    </>
  );
}

/** Shows text with a button that copies it. */
export function Copyable({ text }: { text: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  const textRef = useRef<HTMLPreElement>(null);
  // If the browser denies access to the clipboard, the text is selected so that the user can copy it by hand.
  const select = () => textRef.current && getSelection()?.selectAllChildren(textRef.current);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(text), select);
  return (
    <div className="copyable">
      <pre ref={textRef}>{text}</pre>
      <button type="button" onClick={copy}>
        {copied === text ? "Copied" : "Copy"}
      </button>
    </div>
  );
}
