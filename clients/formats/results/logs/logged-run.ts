import { sha256Hex } from "../../../../core/protocol/digest.ts";
import type { FinishedAction } from "../../../../core/protocol/finished-run.ts";
import { utf8Length } from "../../../../core/protocol/json.ts";
import { LIMITS } from "../../../../core/protocol/limits.ts";
import type { RecordedVerdict } from "../../../../core/protocol/recorded-verdict.ts";
import { repairPythonArguments } from "../moves.ts";
import { refuseFile } from "../refuse-file.ts";
import { type ParsedRun, packConversation, recordedFigures } from "../results.ts";
import type { Dialogue } from "./messages.ts";

/** A trace holds each text twice or more, and must stay within its own limit. */
const MAX_CONVERSATION_BYTES = LIMITS.traceBytes / 4;

export interface LogEntry {
  /** Null if the file gives none. */
  task_id: string | null;
  trial: ParsedRun["trial"];
  verdict: RecordedVerdict | undefined;
  reward: number | null | undefined;
  seconds?: number | null;
  /** How the file says that the run ended. */
  detail?: string;
}

/** Packs one conversation of a log. One that the lab could not keep whole is refused, since a rule might pass on a part. */
export function loggedRun(entry: LogEntry, { opening, moves }: Dialogue, place: string): ParsedRun {
  const { task_id, trial, verdict, reward, seconds, detail } = entry;
  const isRepaired = repairPythonArguments(moves);
  const actions = moves.map(
    ({ action, recorded, hasFailed }): FinishedAction => ({
      request_json: JSON.stringify(action),
      ...(recorded !== undefined && {
        tool_result: { output: recorded, ...(hasFailed && { error: true }), changes: [] },
      }),
    }),
  );
  const tooMuch = (what: string) => refuseFile(place, `${what}. Shorten it, or take it out`);
  if (actions.length >= LIMITS.actions)
    tooMuch(`it has ${actions.length} messages and calls, and a run holds ${LIMITS.actions - 1}`);
  const openingBytes = utf8Length(JSON.stringify(JSON.stringify(opening)));
  const long = actions.findIndex(
    ({ request_json }, index) =>
      utf8Length(request_json) + (index === 0 ? openingBytes : 0) > LIMITS.importMessageBytes,
  );
  if (long >= 0) tooMuch(`its message ${moves[long]?.action.source_index} is over 1 MiB`);
  if (utf8Length(JSON.stringify(actions)) + openingBytes > MAX_CONVERSATION_BYTES) tooMuch("it is over 4 MiB");

  const settings = {
    ...(verdict && { recorded_verdict: verdict }),
    ...recordedFigures(reward, seconds),
  };
  const packed = packConversation({ actions, ending: { detail }, settings });
  const sha256 = sha256Hex(JSON.stringify([packed.sha256, opening]));
  // A part of a string keeps the whole alive, so what is kept is copied out of the file's text.
  return structuredClone({
    task_id: task_id ?? sha256,
    trial,
    recorded_reward: reward ?? null,
    recorded_verdict: verdict,
    ...packed,
    sha256,
    tools: [...new Set(moves.flatMap(({ action }) => (action.actor ? [] : (action.name ?? []))))],
    customers: [],
    repairs: isRepaired ? ["python_arguments"] : [],
    opening,
    hasNoTask: task_id === null,
  });
}
