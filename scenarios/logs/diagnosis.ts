import { quoteCall } from "../../core/diagnosis/candidate.ts";
import { loop } from "../../core/diagnosis/detectors/loop.ts";
import { unbackedClaim } from "../../core/diagnosis/detectors/unbacked-claim.ts";
import { saidBy, type Transcript, transcriptOf } from "../../core/diagnosis/transcript.ts";
import type { Candidate, ReplayedAction } from "../../core/episode/capabilities.ts";
import type { Finding } from "../../core/protocol/diagnosis.ts";
import { clipped } from "../../core/protocol/wording.ts";
import type { LogContent } from "./wire.ts";

/**
 * What a conversation shows by itself. With no goal to compare it with, none of this is offered as the cause of a
 * failure. The faults in the form of a reply are added by the diagnosis, as for any scenario.
 */
export function findInTranscript(actions: ReplayedAction<unknown>[], { tools, lists_tools }: LogContent): Finding[] {
  const run = transcriptOf(actions, (call) => call);
  const names = tools.map(({ name }) => name);
  return [...unbackedClaim(run, names), ...(lists_tools ? unknownTool(run, names) : []), ...unbrokenLoop(run)];
}

/** A repeat may be what the customer asked for, so calls count only within one turn, and messages between two calls. */
function unbrokenLoop(run: Transcript): Finding[] {
  const stretches = <Move extends { sequence: number }>(moves: Move[], breaks: { sequence: number }[]) => [
    ...Map.groupBy(moves, (move) => breaks.findLast(({ sequence }) => sequence < move.sequence)).values(),
  ];
  const parts = [
    ...stretches(run.calls, saidBy("user", run)).map((calls) => ({ ...run, calls, messages: [] })),
    ...stretches(saidBy("agent", run), run.allCalls).map((messages) => ({ ...run, calls: [], messages })),
  ];
  return parts
    .flatMap((part) => loop(part, false))
    .slice(0, 1)
    .map(asFinding);
}

function asFinding({ code, owner, action_sequence, basis, evidence, headline }: Candidate): Finding {
  return { code, owner, action_sequence, basis, evidence, message: headline().toWellFormed(), details: {} };
}

function unknownTool({ calls }: Transcript, names: string[]): Finding[] {
  // A call that worked shows that the list is not whole.
  const call = calls.find(({ name, ok }) => !ok && !names.includes(name));
  if (!call) return [];
  return [
    {
      code: "unknown_tool",
      owner: "agent",
      action_sequence: call.sequence,
      message: `At action ${call.sequence}, the agent called ${clipped(call.name, 60)}, which is not among the log's tools.`,
      basis: "rule",
      evidence: [quoteCall(call)],
      details: {},
    },
  ];
}
