import { type InputHTMLAttributes, type MouseEvent, type ReactNode, type SubmitEvent, useRef, useState } from "react";
import { MIN_PASSWORD_CHARS } from "../../core/protocol/account.ts";
import { useWrite } from "./use-write.ts";
import { WriteError, type WriteErrorProps } from "./write-error.tsx";

interface FormProps<Result> extends Pick<WriteErrorProps, "ifUnsure"> {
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

/** A form that resets only on success, and only if it still holds what was sent, so nothing that was typed is lost. */
export function Form<Result>({
  action,
  className = "stack",
  send,
  onDone,
  done,
  ifUnsure,
  children,
}: FormProps<Result>): ReactNode {
  const submission = useWrite(async (form: HTMLFormElement) => {
    const fields = new FormData(form);
    const result = await send((name) => String(fields.get(name) ?? ""));
    if (JSON.stringify([...new FormData(form)]) === JSON.stringify([...fields])) form.reset();
    return result;
  }, onDone);
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    submission.start(event.currentTarget);
  };
  return (
    <>
      <form className={className} method="post" onSubmit={submit}>
        {children}
        <button
          type="submit"
          className="primary"
          disabled={submission.isPending}
          onClick={(event) => isRepeatClick(event) && event.preventDefault()}
        >
          {action}
        </button>
      </form>
      <WriteError error={submission.error} ifUnsure={ifUnsure} />
      {submission.isSuccess && done?.(submission.data)}
    </>
  );
}

/** A quick lab answers between the two clicks of a double click, and the second may then land on another row's button. */
function isRepeatClick({ detail }: MouseEvent): boolean {
  return detail > 1;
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

interface ActionButtonProps extends Pick<WriteErrorProps, "explain"> {
  /** A question that the user must confirm first, for an action that cannot be undone. */
  question?: string;
  className?: string;
  act(): Promise<unknown>;
  onDone?(): unknown;
  children: ReactNode;
}

export function ActionButton({ question, className, act, onDone, explain, children }: ActionButtonProps): ReactNode {
  const write = useWrite<void, unknown>(act, () => onDone?.());
  return (
    <>
      <button
        type="button"
        className={className}
        disabled={write.isPending}
        onClick={(event) => !isRepeatClick(event) && (!question || confirm(question)) && write.start()}
      >
        {children}
      </button>
      <WriteError error={write.error} explain={explain} />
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
