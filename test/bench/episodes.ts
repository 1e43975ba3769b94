import { configure } from "../../clients/agents/built-in.ts";
import { runSet } from "../../clients/runner/run-set.ts";
import { compare } from "./measure.ts";

const ROUNDS = 3;
const QUIET = { begin() {}, ended() {}, finish() {} };

/** Whole episodes through the runner: the start, the oracle's 50 actions, the seal, the diagnosis and the hand-over. */
export async function benchEpisodes({ client }) {
  const timePerEpisode = async ({ trials, concurrency }) => {
    const set = await client.createTrialSet({ label: "bench", scenario_id: "missing_apprentice", trials });
    const options = {
      configuration: configure("oracle", {}),
      concurrency,
      timeoutMs: 60_000,
      signal: new AbortController().signal,
    };
    const start = performance.now();
    const { report } = await runSet(client, set.id, options, QUIET);
    if (report.passed !== trials) throw new Error(`Only ${report.passed} of ${trials} episodes passed.`);
    return (performance.now() - start) / trials;
  };
  const sides = { "32 at once": { trials: 64, concurrency: 32 }, "one at a time": { trials: 16, concurrency: 1 } };
  const mediansMs = await compare("Time per episode", sides, timePerEpisode, ROUNDS);
  console.log(
    `  ${Object.entries(mediansMs)
      .map(([name, ms]) => `${(1000 / ms).toFixed(1)} episodes a second, ${name}`)
      .join("; ")}`,
  );
}
