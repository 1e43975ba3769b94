import { isLoopback, parseOrigin } from "../../../core/protocol/urls.ts";
import { endpointOf, settingsOf } from "../../agents/deployed/endpoint.ts";
import { deployedPlayer } from "../../agents/deployed/player.ts";
import type { Configuration } from "../../runner/configuration.ts";
import { namedClient } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { notice } from "../output.ts";

const WATCHED_RUNS = 3;

/** Configures the agent of --agent-url, and refuses one that plainly could not reach the lab. */
export function configureDeployed(agentUrl: string, publicLabUrl: string | undefined): Configuration {
  const endpoint = endpointOf(agentUrl, process.env);
  const labOrigin = publicLabUrl === undefined ? undefined : originOf(publicLabUrl);
  const namedLab = namedClient()?.host;
  if (!labOrigin && !isLoopback(endpoint.url) && (!namedLab || isLoopback(new URL(namedLab)))) {
    throw new UsageError(
      `The lab is on this machine's loopback, where ${endpoint.name} cannot reach it to call the tools. Give an address that leads to the lab, such as a tunnel's, with --public-lab-url, or use a deployed lab.`,
    );
  }
  const { play, brake } = deployedPlayer(endpoint, labOrigin);
  return { metadata: { agent_name: "url" }, settings: settingsOf(endpoint), brake, play: noticingNoCalls(play) };
}

function originOf(text: string): string {
  const origin = parseOrigin(text);
  if (origin) return origin;
  throw new UsageError("--public-lab-url must be a bare origin, such as https://lab.example.com.");
}

/** An agent that cannot reach its tools may still chat, and its runs would then fail with no sign of why. */
function noticingNoCalls(play: Configuration["play"]): Configuration["play"] {
  let failedRuns = 0;
  let hasCalled = false;
  return async (episode) => {
    const outcome = await play(episode);
    if (hasCalled || failedRuns >= WATCHED_RUNS || outcome.passed !== false) return outcome;
    const { history } = await episode.client.getRun(episode.view.run.id);
    const own = history.filter(({ actor, inherited }) => actor === "agent" && !inherited);
    hasCalled ||= own.some(({ request }) => request.action === "call_tool");
    if (!hasCalled && ++failedRuns === WATCHED_RUNS) {
      notice(
        `The agent has failed ${WATCHED_RUNS} runs without calling a tool. Check that it can reach the address in the header X-TavernBench-MCP-URL, and see --public-lab-url.`,
      );
    }
    return outcome;
  };
}
