import type { Observation, StartRequest } from "../../../core/protocol/run.ts";
import type { TavernView } from "../../../scenarios/missing-apprentice/view.ts";
import type { Client } from "../../../sdk/client.ts";
import { TypedError } from "../../../sdk/errors.ts";
import { dim, rows, wrap } from "../output.ts";
import { PLAY_HELP, readInput } from "./input.ts";
import { responseText, viewText } from "./screen.ts";
import type { Terminal } from "./terminal.ts";

type Seen = Observation & TavernView;

/** Lets a person play missing_apprentice to its end, and returns the run's id. */
export async function playTavern(client: Client, request: StartRequest, terminal: Terminal): Promise<string> {
  const { run, observation, briefing } = await client.startRun(request);
  const seen = observation as Seen;
  const [story = ""] = briefing.instructions.split("\n");
  console.log(
    [
      "",
      wrap(story),
      rows(PLAY_HELP, 2),
      wrap(seen.zone.description),
      viewText(seen, seen.actions_left),
      `${dim(seen.legend)}\n`,
    ].join("\n\n"),
  );

  try {
    if ((await takeTurns(client, run.id, seen, terminal)) === "left") await client.abort(run.id);
  } catch (error) {
    // After half an hour away from the keyboard, the lab has ended the run.
    if (!(error instanceof TypedError && error.code === "run_terminal")) throw error;
  }
  return run.id;
}

async function takeTurns(client: Client, runId: string, seen: Seen, terminal: Terminal): Promise<"ended" | "left"> {
  for (let line = await terminal.ask("> "); line !== null; line = await terminal.ask("> ")) {
    const input = ["help", "?"].includes(line.trim().toLowerCase())
      ? { hint: rows(PLAY_HELP, 2) }
      : readInput(line, seen);
    if ("hint" in input) {
      console.log(`${input.hint}\n`);
      continue;
    }
    const { response, observation, outcome } = await client.act(runId, input.action);
    const next = observation as Seen;
    console.log(`\n${responseText(response)}`);
    if (outcome.status !== "active") return "ended";
    if (next.zone.id !== seen.zone.id) console.log(wrap(next.zone.description));
    seen = next;
    console.log(`\n${viewText(seen, seen.actions_left)}\n`);
  }
  return "left";
}
