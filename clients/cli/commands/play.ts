import { createInterface } from "node:readline";
import type { Command } from "commander";
import type { Observation } from "../../../protocol/run.ts";
import type { TavernView } from "../../../scenarios/missing-apprentice/view.ts";
import type { Client } from "../../../sdk/client.ts";
import { TypedError } from "../../../sdk/errors.ts";
import { connect } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { dim, rows, wantsJson, wrap } from "../output.ts";
import { PLAY_HELP, readInput } from "../play/input.ts";
import { responseText, viewText } from "../play/screen.ts";
import { diagnosisPage } from "./diagnose.ts";

type Seen = Observation & TavernView;

export function addPlay(program: Command): void {
  program
    .command("play")
    .summary("play missing_apprentice yourself")
    .description(
      "Play missing_apprentice in the terminal, under an agent's rules. The run is sealed and diagnosed like any other.",
    )
    .action(play);
}

async function play(_options: object, command: Command): Promise<void> {
  if (wantsJson(command)) throw new UsageError("play is for people, and has no --json.");
  const lab = await connect();
  const { run, observation, briefing } = await lab.client.startRun({
    scenario_id: "missing_apprentice",
    agent_metadata: { agent_name: "person", client_name: "tavernbench-play" },
  });
  const seen = observation as Seen;
  const [story = ""] = briefing.instructions.split("\n");
  console.log(
    [
      "",
      wrap(story),
      rows(PLAY_HELP, 2),
      wrap(seen.zone.description),
      viewText(seen, seen.actions_left),
      dim(seen.legend),
    ].join("\n\n"),
  );

  try {
    if ((await takeTurns(lab.client, run.id, seen)) === "left") await lab.client.abort(run.id);
  } catch (error) {
    // After half an hour away from the keyboard, the lab has ended the run.
    if (!(error instanceof TypedError && error.code === "run_terminal")) throw error;
  }
  console.log(`\n${await diagnosisPage(lab, run.id, await lab.client.diagnosis(run.id))}`);
}

async function takeTurns(client: Client, runId: string, first: Seen): Promise<"ended" | "left"> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: "> " });
  let open = true;
  terminal.on("close", () => (open = false)).on("SIGINT", () => terminal.close());
  const ask = (text: string) => {
    console.log(`${text}\n`);
    if (open) terminal.prompt();
  };

  let seen = first;
  try {
    ask("");
    for await (const line of terminal) {
      const word = line.trim().toLowerCase();
      if (word === "quit" || word === "exit") break;
      const input = word === "help" || word === "?" ? { hint: rows(PLAY_HELP, 2) } : readInput(line, seen);
      if ("hint" in input) {
        ask(input.hint);
        continue;
      }
      const { response, observation, outcome } = await client.act(runId, input.action);
      const next = observation as Seen;
      console.log(`\n${responseText(response)}`);
      if (outcome.status !== "active") return "ended";
      if (next.zone.id !== seen.zone.id) console.log(wrap(next.zone.description));
      seen = next;
      ask(`\n${viewText(seen, seen.actions_left)}`);
    }
    return "left";
  } finally {
    terminal.close();
  }
}
