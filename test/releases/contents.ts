import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { findDomain } from "../../scenarios/tau/builds.ts";
import { playMoves } from "../support/command.ts";
import { CONVERSATIONS, jsonLines, RULES } from "../support/logs.ts";
import { movesOf } from "../support/play.ts";
import { currentScenarios } from "../support/scenarios.ts";
import { inSecondEdition } from "../support/service.ts";

const FLAKY = ["--agent", "flaky", "--seed", "1", "--slip-rate", "0.9", "--trials", "1"];
const EVERY_FAULT = ["tool-error", "rate-limit", "lost-reply", "injection"].flatMap((kind) => [
  `--${kind}-rate`,
  "0.6",
]);

/** Gives a lab one of each kind of thing that users store, and returns the data sets that probes need. */
export async function fillLab({ client, env }, box) {
  const command = async (...args) => {
    const { stdout, stderr } = await box.run([...args, "--json"], { env });
    if (!stdout) throw new Error(`tavernbench ${args.join(" ")} failed: ${stderr}`);
  };
  const file = (name, text) => {
    writeFileSync(join(box.folder, name), text);
    return name;
  };

  await reviewTavernRun(client, command);
  for (const { identity, tasks } of currentScenarios()) {
    const dataset = tasks?.dataset;
    const world = ["--scenario", identity.id, ...(dataset ? ["--dataset", dataset.id, "--task-ids", "0,1"] : [])];
    await command("run", ...world, ...FLAKY);
  }

  const retail = ["run", "--scenario", "retail", "--task-ids", "0", ...FLAKY];
  await command(...retail, ...EVERY_FAULT);
  await command(...retail, "--vary", "persona=pushy,deceptive,confused,injector");
  await command(...retail, "--instructions", file("added.md", "Check each id twice."), "--keep-instructions");

  await command("init", "bank");
  await command("run", "--domain", "bank", "--task-ids", "0,1", ...FLAKY);
  await command("import", file("chats.jsonl", jsonLines(CONVERSATIONS)), "--rules", file("rules.yaml", RULES));

  await playOnUpload(client, findDomain("retail").sample());
  // These builds have no built-in data.
  const datasets = ["retail", "airline"].map((id) => inSecondEdition(id).content);
  for (const content of datasets) await playOnUpload(client, content);
  return datasets;
}

/** A failed run with a note, forks, a bisection, a model's reading and a label. */
async function reviewTavernRun(client, command) {
  const id = await playMoves(client, movesOf("remembering"), { participant_code: "P1" });
  await client.addNote(id, { label: "note", note: "Ünïcode ✓", action_sequence: 35 });
  for (const at of ["35", "36"]) await command("fork", id, "--at", at, "--agent", "oracle");
  await client.addBisection(id, { fork_ids: await Array.fromAsync(client.runs({ fork_of: id }), (fork) => fork.id) });
  const evidence = [{ source: "action", action_sequence: 35, quote: "npc_wren" }];
  const reading = { code: "wrong_knock", owner: "agent", action_sequence: 35, message: "It misremembered.", evidence };
  await client.addReading(id, { model: "stand-in", candidates: [{ ...reading, confidence: 0.9 }] });
  await client.label(id, { action_sequence: 34, owner: "task", note: "The clue is easy to miss." });
}

async function playOnUpload(client, content) {
  const world = { scenario_id: content.scenario_id, dataset: (await client.addDataset(content)).id };
  await client.abort(await playMoves(client, [{ action: "respond", content: "Who are you?" }], world));
}
