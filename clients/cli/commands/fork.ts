import type { Command } from "commander";
import { inheritedRequests } from "../../../core/episode/fork.ts";
import { type IdleVerdict, idleVerdict } from "../../../core/episode/idle.ts";
import { isBuiltIn } from "../../../core/protocol/dataset.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { verdictOf } from "../../../core/protocol/outcome.ts";
import type { Run } from "../../../core/protocol/run.ts";
import { REGISTRY } from "../../../scenarios/registry.ts";
import type { Client } from "../../../sdk/client.ts";
import { findCopy } from "../../runner/dataset-copies.ts";
import { runForks } from "../../runner/run-forks.ts";
import { addAgentFlags } from "../agent/flags.ts";
import { connect } from "../connect.ts";
import { addDomainFlags, openDomainOf } from "../domain-flags.ts";
import { AgentError } from "../errors.ts";
import { type ForkFlags, forkOptions } from "../fork-options.ts";
import { notice, print } from "../output.ts";
import { wholeNumber } from "../parse-flags.ts";
import { showProgress } from "../progress.ts";
import { asText } from "../report/document.ts";
import { addUserFlags } from "../user-flags.ts";

interface Flags extends ForkFlags {
  at: number;
  trials: number;
}

type Idle = IdleVerdict | "unknown";

const IDLE_NOTES: Record<Idle, string> = {
  passes: " Doing nothing from there passes too, so a pass shows only that the agent did no harm.",
  up_to_judge: " Doing nothing from there meets every check but the judge's.",
  unknown:
    " Whether doing nothing from there would pass is unknown, since this machine lacks the run's data set or build.",
  fails: "",
};

export function addFork(program: Command): void {
  const command = program
    .command("fork")
    .summary("let an agent play on from one action of a run")
    .description(
      "Start new runs in the state just before an action, and let an agent play on with the inherited history. A script's or a model's run is played on by that agent, unless you name another.",
    )
    .argument("<run>", "the id of a run that has ended")
    .requiredOption("--at <n>", "the action to play differently", wholeNumber(1, LIMITS.actions + 1))
    .option("--trials <n>", "how many forks", wholeNumber(1, LIMITS.trials), 1);
  addUserFlags(addAgentFlags(addDomainFlags(command))).action(fork);
}

async function fork(runId: string, flags: Flags, command: Command): Promise<void> {
  const lab = await connect(flags);
  const { client } = lab;
  const { run: parent } = await client.getRun(runId);
  await using own = await openDomainOf(flags);
  const options = await forkOptions(lab, parent, flags, own);
  const { first_damage } = await client.diagnosis(runId);
  const lostAt = first_damage?.basis === "proved" && first_damage.action_sequence;
  const idle = await idleAt(client, parent, flags.at);
  const runs = await runForks(
    client,
    { run_id: runId, action_sequence: flags.at },
    flags.trials,
    options,
    showProgress(),
  );
  if (lostAt && flags.at > lostAt)
    notice(`The run was already lost at action ${lostAt}, so no agent can win from ${flags.at}.`);
  await print(command, { runs, idle }, () => forksText(runs, flags.at, idle));
  const stopped = options.configuration.brake?.reason();
  if (stopped) throw new AgentError(stopped);
  if (runs.filter(({ outcome }) => outcome.passed !== null).length < flags.trials) process.exitCode = 1;
}

async function idleAt(client: Client, parent: Run, action_sequence: number): Promise<Idle> {
  const { dataset } = parent.deterministic_inputs;
  const scenario = REGISTRY.find(parent, dataset && !isBuiltIn(dataset) ? await findCopy(dataset) : undefined);
  if (!scenario) return "unknown";
  const { trace } = await client.evidence(parent.id);
  const inherited = inheritedRequests(trace, { run_id: parent.id, action_sequence });
  return idleVerdict(scenario, parent.deterministic_inputs, inherited);
}

function forksText(runs: Run[], at: number, idle: Idle): string {
  const count = (passed: boolean | null) => runs.filter(({ outcome }) => outcome.passed === passed).length;
  const unscored = count(null) > 0 ? `, and ${count(null)} unscored` : "";
  const rows = runs.map(({ id, outcome, action_count }) => [
    id,
    verdictOf(outcome),
    String(outcome.reason),
    String(action_count),
  ]);
  return asText([
    {
      paragraph: `Played on from action ${at} by ${runs[0]?.agent_metadata.agent_name ?? "nobody"}: ${count(true)} of ${count(true) + count(false)} forks passed${unscored}.${IDLE_NOTES[idle]} Forks count in no trial set.`,
    },
    { table: [["Fork", "Verdict", "Ending", "Actions"], ...rows] },
  ]);
}
