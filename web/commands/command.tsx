import { createContext, type ReactNode, use, useState } from "react";
import type { LocalLabInfo } from "../../core/protocol/local-lab.ts";
import { shellWord } from "../../core/protocol/wording.ts";
import { Copyable } from "../components/controls.tsx";

/** It is null on a deployed lab, and in a report that has no lab. */
export const LocalLab = createContext<LocalLabInfo | null>(null);

/** The lab's origin. It is null in a report, whose own address is not a lab's and must never be sent a key. */
export const LabOrigin = createContext<string | null>(null);

/** A value that the lab does not keep, and that the visitor types in. */
export interface Blank {
  /** Stands in the command until there is a value, such as URL. */
  name: string;
  label: string;
  suggestion?: string;
  /** Makes the value optional. This flag comes before it, and both are left out while it is empty. */
  flag?: string;
}

export function blank(name: string, label: string, suggestion?: string): Blank {
  return { name, label, suggestion };
}

/** A string goes into the shell as it is, so it must never hold text from a run. A blank's value is quoted. */
export type Word = string | Blank;

/** Values last until the page is closed, and are not stored, since a command or an address may hold a key. */
const typed = new Map<string, string>();

/** A tavernbench command for this lab. `scope` keeps the values that were typed for one agent from another's commands. */
export function Command({ words, scope }: { words: Word[]; scope?: string }): ReactNode {
  // With only the host set, the command uses its login there.
  const origin = use(LabOrigin);
  const host = origin ? `TAVERNBENCH_HOST=${shellWord(origin)} ` : "";
  return <ShellLine words={[use(LocalLab)?.command ?? `${host}tavernbench`, ...words]} scope={scope} />;
}

/** A line for a shell, with a field for each blank. It can be copied only once it is whole. */
export function ShellLine({ words, scope = "" }: { words: Word[]; scope?: string }): ReactNode {
  const [values, setValues] = useState(() => new Map(typed));
  const keyOf = ({ label }: Blank) => `${scope} ${label}`;
  const textOf = (blank: Blank) => values.get(keyOf(blank)) ?? blank.suggestion ?? "";
  const blanks = words.filter((word) => typeof word !== "string");
  const line = lineOf(words, textOf);
  return (
    <div className="command">
      {blanks.map((blank) => (
        <label key={blank.label}>
          {blank.label}
          <input
            value={textOf(blank)}
            placeholder={blank.name}
            spellCheck={false}
            autoCapitalize="none"
            onChange={({ target }) => setValues(new Map(typed.set(keyOf(blank), target.value)))}
          />
        </label>
      ))}
      {blanks.every((blank) => blank.flag || textOf(blank).trim()) ? (
        <Copyable text={line} />
      ) : (
        <div className="copyable">
          <pre>{line}</pre>
          <button type="button" disabled>
            Fill in to copy
          </button>
        </div>
      )}
    </div>
  );
}

export function lineOf(words: Word[], textOf: (blank: Blank) => string): string {
  return words
    .flatMap((word) => {
      if (typeof word === "string") return word;
      const value = textOf(word).trim();
      return value ? [word.flag, quoted(value)] : word.name;
    })
    .filter(Boolean)
    .join(" ");
}

/** A leading ~/ stays outside the quotes, where the shell expands it. */
function quoted(value: string): string {
  return value.length > 2 && value.startsWith("~/") ? `~/${shellWord(value.slice(2))}` : shellWord(value);
}
