import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { tellStory } from "../demo-story.ts";
import { UsageError } from "../errors.ts";
import { localLabInfo } from "../local/info.ts";
import { type LocalLab, startLab } from "../local/lab.ts";
import { dim, wantsJson } from "../output.ts";
import { stopSignal, whenAborted } from "../signals.ts";

export function addDemo(program: Command): void {
  program
    .command("demo")
    .summary("watch a scripted agent fail, see why, and test a fix")
    .description(
      "Start a lab with throwaway data, measure a scripted agent, list what to fix, bisect a failure and retest a change.",
    )
    .action(demo);
}

async function demo(_options: object, command: Command): Promise<void> {
  if (wantsJson(command)) throw new UsageError("demo is for people, and has no --json.");
  const signal = stopSignal();
  const folder = await mkdtemp(join(tmpdir(), "tavernbench-demo-"));
  let lab: LocalLab | undefined;
  try {
    lab = await startLab(folder, 0);
    await tellStory(lab, signal);
    if (!process.stdout.isTTY) {
      console.log(
        "\nThere is no terminal, so the lab stops now and the links with it. Run this in one to look around.",
      );
      return;
    }
    console.log(
      `\nTo try a command from above in another terminal, write this for tavernbench:\n\n  ${localLabInfo(folder).command}`,
    );
    console.log(dim("\nThe lab keeps serving. Ctrl-C stops it and deletes its data."));
    await whenAborted(signal);
  } catch (error) {
    // Ctrl-C in a terminal reaches workerd too, so whatever was under way fails.
    if (!signal.aborted) throw error;
  } finally {
    await lab?.stop();
    await rm(folder, { recursive: true, force: true });
  }
}
