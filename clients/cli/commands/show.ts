import type { Command } from "commander";
import { type Turn, turnsOf } from "../../../core/episode/turns.ts";
import { decisiveAction } from "../../../core/protocol/diagnosis.ts";
import type { Run } from "../../../core/protocol/run.ts";
import { runPath } from "../../../core/protocol/site-paths.ts";
import { entriesOf, type TraceEntry } from "../../../core/protocol/trace.ts";
import { LOG_SCENARIO } from "../../../scenarios/logs/wire.ts";
import { TavernBenchError } from "../../../sdk/errors.ts";
import { connect } from "../connect.ts";
import { conversationText } from "../conversation-text.ts";
import { UsageError } from "../errors.ts";
import { print, wrap } from "../output.ts";
import { isTrialSetId } from "../parse-flags.ts";
import { runHeading } from "../run-heading.ts";

export function addShow(program: Command): void {
  program
    .command("show")
    .summary("read a run's whole conversation, with its cause marked")
    .description(
      "Print every message, thought, call and result of a run, with its cause and findings where they stand.",
    )
    .argument("<run>", "the run's id")
    .action(show);
}

async function show(id: string, _flags: object, command: Command): Promise<void> {
  if (isTrialSetId(id)) throw new UsageError(`That is a trial set. For its runs: tavernbench runs --set ${id}`);
  const lab = await connect();
  const { run, trace, integrity } = await lab.client.evidence(id);
  if (integrity.status === "failed")
    throw new TavernBenchError(`The stored trace of ${id} does not match its seal, so it cannot be trusted.`);
  const diagnosis = run.status === "active" ? null : await lab.client.diagnosis(id);
  const turns = withSharedPrompt(turnsOf(run, trace), run, trace);
  await print(command, { run, turns, diagnosis }, async () =>
    [
      runHeading(run),
      conversationText(turns, diagnosis),
      wrap(diagnosis?.summary ?? "The run is still being played, so it has no diagnosis yet."),
      `On the site: ${await lab.link(runPath(id, diagnosis && decisiveAction(diagnosis)))}`,
    ]
      .filter(Boolean)
      .join("\n\n"),
  );
}

/** A system prompt that all of a log's conversations share is kept in the briefing, and not with an action. */
function withSharedPrompt(turns: Turn[], run: Run, trace: readonly TraceEntry[]): Turn[] {
  const [first] = turns;
  const content = entriesOf(trace, "episode_started")[0]?.payload.briefing.instructions;
  if (run.scenario.id !== LOG_SCENARIO || !first || !content) return turns;
  const { before = [], after = [] } = first.context ?? {};
  return turns.with(0, { ...first, context: { before: [{ role: "system", content }, ...before], after } });
}
