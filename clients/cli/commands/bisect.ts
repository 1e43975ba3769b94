import type { Command } from "commander";
import { DEFAULT_TRIALS } from "../../../core/analysis/bisection.ts";
import { whyNotBisectable } from "../../../core/analysis/fork-places.ts";
import { blamesNobody } from "../../../core/protocol/cause-wording.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { counted, gist } from "../../../core/protocol/wording.ts";
import { type Bisected, type BisectionOptions, runBisection } from "../../runner/run-bisection.ts";
import { addAgentFlags } from "../agent/flags.ts";
import { bisectionText } from "../bisection-text.ts";
import { connect } from "../connect.ts";
import { addDomainFlags, openDomainOf } from "../domain-flags.ts";
import { AgentError, UsageError } from "../errors.ts";
import { type ForkFlags, forkOptions } from "../fork-options.ts";
import { notice, print } from "../output.ts";
import { wholeNumber } from "../parse-flags.ts";
import { showProgress } from "../progress.ts";
import { addUserFlags } from "../user-flags.ts";

interface Flags extends ForkFlags {
  trials: number;
  maxForks?: number;
}

export function addBisect(program: Command): void {
  const command = program
    .command("bisect")
    .summary("find the action after which an agent stops winning")
    .description(
      "Fork a failed run at several actions, estimate the chance of a win from each, and narrow in on the drop. A script's or a model's run is played on by that agent, unless you name another. The same command again goes on from the forks that there are.",
    )
    .argument("<run>", "the id of a failed run")
    .option("--trials <n>", "the most forks at any one action", wholeNumber(1, LIMITS.trials), DEFAULT_TRIALS)
    .option(
      "--max-forks <n>",
      "the most forks to play now (default: from 24 to 100, by the run's length)",
      wholeNumber(1, LIMITS.forks),
    );
  addUserFlags(addAgentFlags(addDomainFlags(command))).action(bisect);
}

async function bisect(runId: string, flags: Flags, command: Command): Promise<void> {
  const lab = await connect(flags);
  const { run: parent } = await lab.client.getRun(runId);
  const refusal = whyNotBisectable(parent);
  if (refusal) throw new UsageError(refusal);
  await using own = await openDomainOf(flags);
  const options: BisectionOptions = {
    ...(await forkOptions(lab, parent, flags, own)),
    trials: flags.trials,
    maxForks: flags.maxForks,
    onPlan({ places, reused, maxForks, trials }) {
      const cost = flags.maxCost === undefined ? "" : ` or $${flags.maxCost}`;
      const earlier = reused > 0 ? ` It goes on from ${counted(reused, "earlier fork")}.` : "";
      notice(
        `The budget is ${counted(maxForks, "fork")}${cost}, with at most ${trials} at each of ${counted(places, "action")}.${earlier}`,
      );
    },
  };
  if (options.configuration.settings.temperature === "0")
    notice(
      "At temperature 0 the forks at one action may be copies, which overstates the confidence. See --temperature.",
    );
  const result = await runBisection(lab.client, parent, options, showProgress());
  const { bisection, diagnosis, played, reused, ending } = result;
  const fault = faultOf(result, options);
  if (!bisection) throw new AgentError(fault ?? "No fork was scored, so there is nothing to estimate from.");

  const document = { ...bisection, forks: { played: played.length, reused }, ending };
  await print(command, document, () => bisectionText(bisection));
  if (diagnosis.cause && blamesNobody(diagnosis.cause))
    notice("The lab's replay of this run differs from its file, so the forks may not begin where the run was.");
  if (fault) throw new AgentError(fault);
  if (ending === "max_forks") notice("The budget ended the search. Run the same command again to go on.");
}

/** Says why the search was cut short, if it was by anything but its budget of forks. */
function faultOf({ ending, played }: Bisected, { configuration }: BisectionOptions): string | null {
  if (ending === "braked") return configuration.brake?.reason() ?? null;
  if (ending === "interrupted") return "The search was stopped. Run the same command again to go on.";
  const last = played.at(-1)?.outcome;
  if (ending !== "unscored" || !last) return null;
  return `The forks keep ending unscored (${last.reason}).${last.detail ? ` ${gist(last.detail)}` : ""}`;
}
