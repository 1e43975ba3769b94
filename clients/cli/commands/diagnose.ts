import type { Command } from "commander";
import { type Diagnosis, decisiveAction } from "../../../protocol/diagnosis.ts";
import { runPath } from "../../../protocol/site-paths.ts";
import { connect, type Lab } from "../connect.ts";
import { diagnosisText, verdictText } from "../diagnosis-text.ts";
import { print } from "../output.ts";

export function addDiagnose(program: Command): void {
  program
    .command("diagnose")
    .summary("say why a run failed")
    .description("Say where a run that has ended went wrong, why, and what would have worked.")
    .argument("<run>", "the run's id")
    .action(async (runId: string, _options: object, command: Command) => {
      const lab = await connect();
      const diagnosis = await lab.client.diagnosis(runId);
      await print(command, diagnosis, () => diagnosisPage(lab, runId, diagnosis));
    });
}

export async function diagnosisPage(lab: Lab, runId: string, diagnosis: Diagnosis): Promise<string> {
  const link = await lab.link(runPath(runId, decisiveAction(diagnosis)));
  return [`${runId} ${verdictText(diagnosis.verdict)}`, diagnosisText(diagnosis), link].join("\n\n");
}
