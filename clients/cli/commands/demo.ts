import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { decisiveAction } from "../../../protocol/diagnosis.ts";
import { runPath } from "../../../protocol/site-paths.ts";
import { Client } from "../../../sdk/client.ts";
import { playRun } from "../../agents/agent.ts";
import { flaky } from "../../agents/flaky.ts";
import { diagnosisText, verdictText } from "../diagnosis-text.ts";
import { UsageError } from "../errors.ts";
import { signInLink } from "../local/control.ts";
import { type LocalLab, startLab, stopSignal } from "../local/lab.ts";
import { bold, dim, wantsJson, wrap } from "../output.ts";

const EPISODES = 6;

export function addDemo(program: Command): void {
  program
    .command("demo")
    .summary("watch a scripted agent fail, and see why")
    .description("Start a lab with throwaway data, let a scripted agent play, and explain each failure.")
    .option("--seed <text>", "decides the agent's slips", "demo")
    .action(demo);
}

async function demo({ seed }: { seed: string }, command: Command): Promise<void> {
  if (wantsJson(command)) throw new UsageError("demo is for people, and has no --json.");
  const stopped = stopSignal();
  const folder = await mkdtemp(join(tmpdir(), "tavernbench-demo-"));
  let lab: LocalLab | undefined;
  try {
    lab = await startLab(folder, 0);
    await tellStory(lab, seed);
    if (!process.stdout.isTTY) {
      console.log("\nThere is no terminal, so the lab stops now and the link with it. Run this in one to look around.");
      return;
    }
    console.log(dim("\nThe lab keeps serving. Ctrl-C stops it and deletes its data."));
    await stopped;
  } finally {
    await lab?.stop();
    await rm(folder, { recursive: true, force: true });
  }
}

async function tellStory(lab: LocalLab, seed: string): Promise<void> {
  const client = new Client({ host: lab.host, apiKey: lab.apiKey });
  console.log(`\n${bold("TavernBench")} is running at ${lab.host}, with throwaway data.`);
  console.log(
    wrap(
      `flaky plays missing_apprentice ${EPISODES} times over HTTP. It is a script, not a model: it knows the solution, and sometimes slips.`,
    ),
  );

  let passed = 0;
  let firstFailure: string | undefined;
  for (let episode = 1; episode <= EPISODES; episode++) {
    const { runId } = await playRun(client, "missing_apprentice", flaky(`${seed}/${episode}`));
    const { run } = await client.export(runId);
    const diagnosis = await client.diagnosis(runId);
    const facts = `${run.outcome.reason} after ${run.action_count} actions, seal verified`;
    console.log(`\n${bold(`Episode ${episode}`)} ${verdictText(diagnosis.verdict)}: ${facts}`);
    if (diagnosis.verdict === "passed") {
      passed++;
    } else {
      console.log(diagnosisText(diagnosis, 2));
      firstFailure ??= runPath(runId, decisiveAction(diagnosis));
    }
  }

  const where = firstFailure ? "opens the first failure at the action where it went wrong" : "lists the runs";
  console.log(`\n${passed} of ${EPISODES} passed. This link signs you in, once, and ${where}:\n`);
  console.log(`  ${await signInLink(lab, firstFailure ?? "/runs")}`);
}
