import { playAlone } from "../support/agents.ts";
import { playMoves } from "../support/command.ts";
import { times } from "../support/play.ts";
import { compare } from "./measure.ts";

const ROUNDS = 15;

/** A warm diagnosis over HTTP, beside a read of the evidence that it is made from. The target is 200 ms. */
export async function benchDiagnosis({ client, host, api_key }) {
  const timeOf = async (url) => {
    const start = performance.now();
    const response = await fetch(url, {
      headers: { Authorization: `Bearer ${api_key}`, "Accept-Encoding": "identity" },
    });
    await response.arrayBuffer();
    if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
    return performance.now() - start;
  };
  const wander = playAlone("random", 0).requests.filter(({ action }) => action === "move");
  for (const max_actions of [150, 1000]) {
    const runId = await playMoves(client, times(max_actions, wander).flat().slice(0, max_actions), { max_actions });
    const url = `${host}/api/v1/research-runs/${runId}`;
    await compare(
      `A run of ${max_actions} actions`,
      { diagnosis: `${url}/diagnosis`, evidence: `${url}/evidence` },
      timeOf,
      ROUNDS,
    );
  }
}
