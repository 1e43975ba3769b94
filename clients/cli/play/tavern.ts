import type { Observation, StartRequest } from "../../../core/protocol/run.ts";
import type { TavernView } from "../../../scenarios/missing-apprentice/view.ts";
import type { Client } from "../../../sdk/client.ts";
import { TypedError } from "../../../sdk/errors.ts";
import { dim, rows, wrap } from "../output.ts";
import { PLAY_HELP, readInput } from "./input.ts";
import { responseText, viewText } from "./screen.ts";
import type { Terminal } from "./terminal.ts";

type TavernObservation = Observation & TavernView;

/** Lets a person play missing_apprentice to its end, and returns the run's id. */
export async function playTavern(client: Client, request: StartRequest, terminal: Terminal): Promise<string> {
  const { run, observation, briefing } = await client.startRun(request);
  const current = observation as TavernObservation;
  const [story = ""] = briefing.instructions.split("\n");
  console.log(
    [
      "",
      wrap(story),
      rows(PLAY_HELP, 2),
      wrap(current.zone.description),
      viewText(current, current.actions_left),
      `${dim(current.legend)}\n`,
    ].join("\n\n"),
  );

  try {
    if ((await takeTurns(client, run.id, current, terminal)) === "left") await client.abort(run.id);
  } catch (error) {
    // The lab ends a run that has been idle for half an hour, as it is when the person steps away.
    if (!(error instanceof TypedError && error.code === "run_terminal")) throw error;
  }
  return run.id;
}

async function takeTurns(
  client: Client,
  runId: string,
  current: TavernObservation,
  terminal: Terminal,
): Promise<"ended" | "left"> {
  for (let line = await terminal.ask("> "); line !== null; line = await terminal.ask("> ")) {
    const input = ["help", "?"].includes(line.trim().toLowerCase())
      ? { hint: rows(PLAY_HELP, 2) }
      : readInput(line, current);
    if ("hint" in input) {
      console.log(`${input.hint}\n`);
      continue;
    }
    const { response, observation, outcome } = await client.act(runId, input.action);
    const next = observation as TavernObservation;
    console.log(`\n${responseText(response)}`);
    if (outcome.status !== "active") return "ended";
    if (next.zone.id !== current.zone.id) console.log(wrap(next.zone.description));
    current = next;
    console.log(`\n${viewText(current, current.actions_left)}\n`);
  }
  return "left";
}
