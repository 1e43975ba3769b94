import { type Command, Option } from "commander";
import { CONCIERGE_CLIENT, EpisodeKind, type Run } from "../../../core/protocol/run.ts";
import { verifyEvidence } from "../../../core/protocol/seal.ts";
import { VERSION } from "../../../sdk/client.ts";
import { prepareToWrite, writeJsonFile } from "../../formats/files.ts";
import { connect } from "../connect.ts";

interface Options {
  configLabel: string;
  export: string;
  participantCode?: string;
  episodeKind: Run["episode_kind"];
  agentName: string;
}

export function addConcierge(program: Command): void {
  program
    .command("concierge")
    .summary("check a connection from end to end")
    .description("Start a run, observe once, abort, check the seal and write the evidence. The output is always JSON.")
    .requiredOption("--config-label <label>", "names the configuration under test")
    .requiredOption("--export <file>", "where to write the evidence")
    .option("--participant-code <code>", "an opaque code that links the run to a participant")
    .addOption(
      new Option("--episode-kind <kind>", "a first try or a rerun").choices(EpisodeKind.options).default("initial"),
    )
    .option("--agent-name <name>", "the agent's name in the run's metadata", "concierge")
    .action(concierge);
}

async function concierge(options: Options): Promise<void> {
  const { client } = await connect();
  await prepareToWrite(options.export);
  const { run } = await client.startRun({
    scenario_id: "missing_apprentice",
    participant_code: options.participantCode,
    episode_kind: options.episodeKind,
    agent_metadata: {
      agent_name: options.agentName,
      config_label: options.configLabel,
      client_name: CONCIERGE_CLIENT,
      client_version: VERSION,
    },
  });
  const receipt = await client.act(run.id, { action: "observe" });
  await client.abort(run.id);
  const evidence = await client.export(run.id);
  await writeJsonFile(options.export, evidence);

  console.log(
    JSON.stringify({
      status: "ok",
      run_id: run.id,
      run_status: evidence.run.status,
      action_receipt: receipt.receipt_id,
      trace_entries: evidence.trace.length,
      trace_integrity: evidence.integrity.status,
      trace_verified_by_client: verifyEvidence(evidence),
      scenario_revision: run.scenario.revision,
      scenario_build: run.scenario.build,
      export: options.export,
    }),
  );
}
