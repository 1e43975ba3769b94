import type { Context, Turn } from "../../core/episode/turns.ts";
import type { Actor } from "../../core/protocol/action.ts";
import { confidenceText, otherFindings } from "../../core/protocol/cause-wording.ts";
import { type Diagnosis, type Finding, faultText } from "../../core/protocol/diagnosis.ts";
import { blameText } from "./diagnosis-text.ts";
import { bold, dim, red, wrap } from "./output.ts";

const SPEAKERS: Record<Actor, string> = { agent: "Agent", user: "Customer", judge: "Judge" };
const LOGGED_ROLES = { system: "System", tool: "A result that answers no call" };
/** All of a player's text is set in this far, so that none of it can pass for a turn's heading or for a mark. */
const INDENT = 6;

/** Formats a run's turns for the terminal. A line that begins with >> or > is the lab's own mark on the turn above. */
export function conversationText(turns: Turn[], diagnosis: Diagnosis | null): string {
  const marks = Map.groupBy(diagnosis ? marksOf(diagnosis) : [], ({ at }) => at);
  const marksAt = (at: number | null) => marks.get(at)?.map(({ text }) => text) ?? [];
  const blocks = turns.flatMap((turn) => [
    ...loggedBlocks(turn.context?.before),
    [...turnLines(turn), ...marksAt(turn.action_sequence)],
    ...loggedBlocks(turn.context?.after),
  ]);
  return [...blocks, marksAt(null)]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function turnLines({ action_sequence, actor, speech, thought, call, ok, output }: Turn): string[] {
  const heading = `${String(action_sequence).padStart(INDENT - 2)}  ${SPEAKERS[actor]}`;
  return [
    bold(heading),
    ...(thought ? indented(`(thinks) ${thought}`).map(dim) : []),
    ...(speech ? indented(speech) : []),
    ...(call ? indented(`→ ${call.name} ${call.arguments}`) : []),
    ...(output ? indented(`← ${ok ? "" : "(failed) "}${output}`).map(dim) : []),
  ];
}

/** These are no actions, so a dash stands where the number would. */
function loggedBlocks(messages: Context["before"] = []): string[][] {
  return messages.map(({ role, content }) => [
    bold(`${"-".padStart(INDENT - 2)}  ${LOGGED_ROLES[role]}`),
    ...indented(content),
  ]);
}

function indented(text: string): string[] {
  return text.split(/\r?\n/).map((line) => {
    // A line's own indentation is kept, up to a point, since it shows how a list is nested.
    const indent = INDENT + Math.min(line.length - line.trimStart().length, 2 * INDENT);
    return `${" ".repeat(indent)}${wrap(line, indent)}`.trimEnd();
  });
}

function marksOf(diagnosis: Diagnosis): { at: number | null; text: string }[] {
  const { cause, injected_faults = [] } = diagnosis;
  const note = (at: number | null, text: string) => ({ at, text: `>     ${wrap(text, INDENT)}` });
  return [
    ...(cause ? [{ at: cause.action_sequence, text: red(`>>    ${wrap(causeText(cause), INDENT)}`) }] : []),
    ...otherFindings(diagnosis).map(({ action_sequence, code, message, details }) =>
      note(action_sequence, `${details.policy ? "Policy" : "Also"}, ${code}: ${message}`),
    ),
    ...injected_faults.map((fault) => note(fault.action_sequence, `Injected: ${faultText(fault)}.`)),
  ];
}

function causeText(cause: Finding): string {
  const about = [blameText(cause), confidenceText(cause)];
  return `Cause, ${cause.code} (${about.filter(Boolean).join(", ")}): ${cause.message}`;
}
