import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { launchChromium } from "../browser/chromium.ts";
import { playMoves } from "../support/command.ts";
import { movesOf, times } from "../support/play.ts";
import { CHECKOUT, HAS_REFERENCE, RECORDED_RUNS } from "../support/reference.ts";
import { BYE, calls, hears, says } from "../support/service.ts";
import { compare, median, timed } from "./measure.ts";

const ROUNDS = 7;
const SLIP = movesOf("remembering");
const OFFER = `Here is what I found:\n\n${times(6, "- **Desk Lamp** (#W2611340): $54.20, *pending*").join("\n")}\n\nShall I go on?`;

/** From a cold cache to the failing action on the screen, and the script that this loads. */
export async function benchSite(lab) {
  const play = async (moves) => {
    const id = await playMoves(lab.client, moves, { max_actions: 1000 });
    return { id, at: (await lab.client.diagnosis(id)).cause.action_sequence };
  };
  // The wrong knock comes at action 935, while there are still enough left to win.
  const padded = (reasoning) => {
    const waits = (count) => times(count, { action: "observe", reasoning });
    return play([...waits(900), ...SLIP.slice(0, -1), ...waits(101 - SLIP.length)]);
  };
  const sides = {
    "1,000 actions": await padded(),
    [`${SLIP.length} actions`]: await play(SLIP),
    "1,000 with 6 kB of reasoning": await padded("The agent thinks aloud. ".repeat(270)),
  };
  const conversation = (rounds) => {
    const round = [hears("What about my order?"), calls("get_order_details", { order_id: "#W2611340" }), says(OFFER)];
    const start = { scenario_id: "retail", user: { kind: "recorded" }, max_actions: 1000 };
    return playMoves(lab.client, [...times(rounds, round).flat(), BYE], start);
  };
  const conversations = { "1,000 actions": await conversation(333), "31 actions": await conversation(10) };

  const browser = await launchChromium();
  try {
    const signedIn = await browser.newContext();
    await (await signedIn.newPage()).goto(lab.sign_in_url);
    const storageState = await signedIn.storageState();
    async function open(path, shown) {
      const page = await browser.newPage({ storageState });
      const scripts = [];
      page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.body()));
      const start = performance.now();
      await page.goto(lab.host + path, { waitUntil: "commit" });
      await page.locator(shown).waitFor();
      const ms = performance.now() - start;
      const bytes = (await Promise.all(scripts)).reduce((total, script) => total + gzipSync(script).length, 0);
      await page.close();
      return { ms, kilobytes: (bytes / 1000).toFixed(0) };
    }
    const openRun = ({ id, at }) => open(`/runs/${id}`, `.detail h2:has-text("Action ${at}:")`);

    await compare(
      "Opening a run at its failing action, in Chromium (target 2,000 ms)",
      sides,
      async (run) => (await openRun(run)).ms,
      ROUNDS,
    );
    const openConversation = (id) => open(`/runs/${id}`, '.turn[data-selected="true"]');
    await compare(
      "Opening a conversation at its cause (target 2,000 ms)",
      conversations,
      async (id) => (await openConversation(id)).ms,
      ROUNDS,
    );
    const talk = await openConversation(conversations["31 actions"]);
    const [home, run] = [await open("/", ".home h1"), await openRun(sides["1,000 actions"])];
    console.log(
      `  Gzipped JavaScript: ${home.kilobytes} kB for the public page, ${run.kilobytes} kB for a run's (target 150 kB), ${talk.kilobytes} kB for a conversation's`,
    );
  } finally {
    await browser.close();
  }
}

/** The HTML report of upstream's 200 recorded airline runs, beside the same pages on the site. */
export async function benchReport({ env, host, sign_in_url }, box) {
  if (!HAS_REFERENCE) return console.log("\nThe HTML report is skipped: set TAVERNBENCH_REFERENCE_DATA.");
  await box.run(["datasets", "add", CHECKOUT], { env });
  const { trial_set, report } = JSON.parse((await box.run(["import", RECORDED_RUNS, "--json"], { env })).stdout);
  const file = join(box.folder, "report.html");
  await box.run(["report", trial_set.id, "--format", "html", "--out", file], { env });
  const sides = { "the file": `${pathToFileURL(file)}#`, "the site": host };

  const browser = await launchChromium();
  try {
    const signedIn = await browser.newContext();
    await (await signedIn.newPage()).goto(sign_in_url);
    const storageState = await signedIn.storageState();
    await signedIn.close();
    const opening = (path, shown) => async (base) => {
      const page = await browser.newPage({ storageState });
      const ms = await timed(async () => {
        await page.goto(base + path, { waitUntil: "commit" });
        await page.locator(shown).waitFor();
      });
      await page.close();
      return ms;
    };
    const title = "Opening the report of 200 runs, in Chromium (target 2,000 ms)";
    await compare(title, sides, opening(`/trial-sets/${trial_set.id}`, ".trial-grid"), ROUNDS);
    console.log(`  The file has ${(statSync(file).size / 1e6).toFixed(1)} MB (target 10 MB)`);
    console.log(`  It takes ${(await processorMsToOpen(browser, file)).toFixed(0)} ms of the page's main thread`);
    const run = `/runs/${report.fixes[0].run_ids[0]}`;
    await compare("Opening it at one of its runs", sides, opening(run, '.turn[data-selected="true"]'), ROUNDS);
  } finally {
    await browser.close();
  }
}

/** The median processor time of the page's main thread, which a busy machine changes far less than the time elapsed. */
export async function processorMsToOpen(browser, file) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage();
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
    await page.locator(".trial-grid").waitFor();
    const { metrics } = await session.send("Performance.getMetrics");
    rounds.push(1000 * metrics.find(({ name }) => name === "TaskDuration").value);
    await page.close();
  }
  return median(rounds);
}
