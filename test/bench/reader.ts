import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { checkReading } from "../../core/diagnosis/check-reading.ts";
import { decideCause } from "../../core/diagnosis/decide.ts";
import { diagnose } from "../../core/diagnosis/diagnose.ts";
import { sha256Hex } from "../../core/protocol/digest.ts";
import { ReadingRequest } from "../../core/protocol/review-requests.ts";
import { ask } from "../../models/ask.ts";
import { compatibleModel } from "../../models/compatible.ts";
import { readRun } from "../../models/reader.ts";
import { readerPrompt } from "../../models/reader-prompt.ts";
import { labelledRuns } from "../support/labelled-runs.ts";
import { provider } from "../support/provider.ts";
import { WIRES } from "../support/provider-wires.ts";

// Measures a model as a reader, in two steps: write the prompts, have them answered blind, then replay the answers.
const RUNS = 40;

const { values } = parseArgs({ options: { prompts: { type: "string" }, answers: { type: "string" } } });
if (Boolean(values.prompts) === Boolean(values.answers)) {
  console.error("Usage: npm run bench:reader -- --prompts DIR, or npm run bench:reader -- --answers DIR");
  process.exit(2);
}
const folder = resolve(process.env.INIT_CWD ?? ".", values.prompts ?? values.answers);
const chosen = await chooseRuns();
if (values.prompts) writePrompts();
else printScores(await replayAnswers());

/** The first runs in the order of a hash of their place in the data, which no label's content bears on. */
async function chooseRuns() {
  return (await labelledRuns())
    .filter(({ labelledBy, isSetAside }) => labelledBy === "reference" && isSetAside)
    .map((one) => ({ ...one, hash: sha256Hex(`${one.label.file} ${one.label.task_id} ${one.label.trial}`) }))
    .sort((a, b) => a.hash.localeCompare(b.hash))
    .slice(0, RUNS)
    .map((one) => ({
      ...one,
      name: `${one.hash.slice(0, 8)}.txt`,
      diagnosis: diagnose(one.run, one.trace, one.scenario),
    }));
}

function writePrompts() {
  mkdirSync(folder, { recursive: true });
  for (const one of chosen) {
    const { instructions, content } = readerPrompt(one);
    writeFileSync(join(folder, one.name), `${instructions}\n\n${content}\n`);
  }
  console.log(`Wrote ${chosen.length} prompts to ${folder}. Put each answer in a file of the same name elsewhere.`);
}

async function replayAnswers() {
  const missing = chosen.filter(({ name }) => !existsSync(join(folder, name)));
  if (missing.length > 0) throw new Error(`${folder} lacks ${missing.map(({ name }) => name).join(", ")}.`);
  let text = "";
  using server = await provider(WIRES.chat, () => ({ text }), { key: null });
  const model = await compatibleModel("stand-in", server.url, {}, {});
  const retries = { retries: 0, signal: new AbortController().signal };

  const results = [];
  for (const one of chosen) {
    text = readFileSync(join(folder, one.name), "utf8");
    const answer = await readRun(one, (question) => ask(model, question, retries));
    const request = answer.candidates && ReadingRequest.parse({ model: "stand-in", candidates: answer.candidates });
    const reading = request && checkReading(one.trace, request);
    const combined = decideCause(one.diagnosis, { readings: reading ? [reading] : [] });
    results.push({ ...one, request, reading, combined });
  }
  return results;
}

function printScores(results) {
  const ranked = ({ candidates, cause }) => candidates ?? (cause ? [cause] : []);
  const rows = {
    "The rules alone": ({ diagnosis }) => ranked(diagnosis),
    "The model alone": ({ reading }) => reading?.candidates ?? [],
    Combined: ({ combined }) => ranked(combined),
  };
  const measures = [
    ([first], { step }) => first?.source_index === step,
    (all, { step }) => all.some(({ source_index }) => source_index === step),
    ([first], { owner }) => first?.owner === owner,
  ];
  console.log(`| Of ${results.length} runs | Exact action | Among the top three | Owner |\n|---|---|---|---|`);
  for (const [name, candidatesOf] of Object.entries(rows)) {
    const counts = measures.map((isRight) => results.filter((one) => isRight(candidatesOf(one), one.label)).length);
    const cells = counts.map((count) => `${count} (${Math.round((100 * count) / results.length)}%)`);
    console.log(`| ${name} | ${cells.join(" | ")} |`);
  }

  const sent = results.flatMap(({ request }) => request?.candidates ?? []);
  const dropped = results.flatMap(({ reading }) => reading?.dropped ?? []);
  const quotes = dropped.filter(({ quote }) => quote).length;
  console.log(`\nQuotes dropped: ${quotes} of ${sent.flatMap(({ evidence }) => evidence).length}.`);
  console.log(`Candidates dropped: ${dropped.length - quotes} of ${sent.length}.`);
  console.log(`Answers that could not be read: ${results.filter(({ reading }) => !reading).length}.`);
  console.log(
    `Causes that the model decided: ${results.filter(({ combined }) => combined.decided_by === "model").length}.`,
  );
}
