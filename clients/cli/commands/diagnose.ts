import type { Command } from "commander";
import { decisiveAction } from "../../../core/protocol/diagnosis.ts";
import { runPath } from "../../../core/protocol/site-paths.ts";
import type { Diagnosis } from "../../../sdk/wire.ts";
import { connect, type Lab } from "../connect.ts";
import { diagnosisText, verdictText } from "../diagnosis-text.ts";
import { UsageError } from "../errors.ts";
import { print } from "../output.ts";

export function addDiagnose(program: Command): void {
  program
    .command("diagnose")
    .summary("say why a run failed")
    .description("Say where a run that has ended went wrong, why, and what would have worked.")
    .argument("<run>", "the run's id")
    .option("--model <provider/name>", "also ask this model for a second opinion, and keep it with the run")
    .option("--base-url <url>", "an OpenAI-compatible server that has that model")
    .action(async (runId: string, { model, baseUrl }: { model?: string; baseUrl?: string }, command: Command) => {
      if (baseUrl !== undefined && model === undefined) throw new UsageError("--base-url needs --model.");
      const lab = await connect();
      if (model !== undefined) {
        // This fails for an active run, with the usual message, before any tokens are spent.
        await lab.client.diagnosis(runId);
        const { askSecondOpinion } = await import("../second-opinion.ts");
        await lab.client.addOpinion(runId, await askSecondOpinion(await lab.client.export(runId), model, baseUrl));
      }
      const diagnosis = await lab.client.diagnosis(runId);
      await print(command, diagnosis, () => diagnosisPage(lab, runId, diagnosis));
    });
}

export async function diagnosisPage(lab: Lab, runId: string, diagnosis: Diagnosis): Promise<string> {
  const link = await lab.link(runPath(runId, decisiveAction(diagnosis)));
  return [`${runId} ${verdictText(diagnosis.verdict)}`, diagnosisText(diagnosis), link].join("\n\n");
}
