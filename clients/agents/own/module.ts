import { join } from "node:path";
import type { RunView } from "../../../core/protocol/action.ts";
import { traceparentOf } from "../../../core/protocol/trace-context.ts";
import type { Agent } from "../../../sdk/agent.ts";
import type { Action } from "../../../sdk/wire.ts";
import type { Configuration } from "../../runner/configuration.ts";
import { OUT_OF_TIME, Outage } from "../../runner/endings.ts";
import { playRun } from "../../runner/play-run.ts";
import type { Echo } from "./command.ts";
import { CrashBrake } from "./crash-brake.ts";
import { Program, type ProgramOptions } from "./program.ts";

/** The message to module-host.ts is the run's view, with only the part of the history that it has not yet seen. */
export type ToHost = RunView;
export type FromHost = { tavernbench: "loaded" } | { tavernbench: "action"; action: Action | null };

/** Runs a user's agent module in a new process for each run, so that not even an endless loop can hold up the set. */
export function modulePlayer(path: string, echo?: Echo): Pick<Configuration, "play" | "brake"> {
  const brake = new CrashBrake();
  return {
    brake,
    play: (episode) =>
      brake.watch(async (crashed) => {
        const host = startHost(path, echo?.(episode.view.run.id), episode.view.run.id);
        return playRun(remoteAgent(host, crashed), episode).finally(() => host.stop());
      }),
  };
}

/** Loads the module in a child process, and returns why that failed, or null if it worked. */
export async function findModuleFault(path: string, timeoutMs: number, signal: AbortSignal): Promise<string | null> {
  const host = startHost(path);
  const givenUp = AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(timeoutMs))]);
  givenUp.addEventListener("abort", () => host.stop());
  const loaded = await nextMessage(host, "loaded");
  await host.stop();
  return loaded ? null : host.withStderr(givenUp.aborted ? OUT_OF_TIME : "It failed as it was loaded.");
}

function startHost(path: string, echo?: ProgramOptions["echo"], runId?: string): Program {
  const { TAVERNBENCH_API_KEY, TAVERNBENCH_HOST, ...env } = process.env;
  if (runId) env.TRACEPARENT = traceparentOf(runId);
  // This code runs from the bundle in dist/, where module-host.js is beside it.
  return new Program(process.execPath, [join(import.meta.dirname, "module-host.js"), path], { env, echo, ipc: true });
}

function remoteAgent(host: Program, crashed: (detail: string) => void): Agent {
  let sent = 0;
  return {
    async act(view) {
      const message: ToHost = { ...view, history: view.history.slice(sent) };
      sent = view.history.length;
      // A failed send means that the host has ended, which `nextMessage` reports.
      host.child.send(message, () => {});
      const reply = await nextMessage(host, "action");
      if (reply) return reply.action;
      const failure = host.failure();
      if (!(failure instanceof Outage) && !host.wasStopped) crashed(failure.message);
      throw failure;
    },
  };
}

/**
 * Waits for the host's next message of one kind, or resolves to null if the host ends first. Other messages are
 * ignored, since the module's own libraries may use the IPC channel too.
 */
function nextMessage<Kind extends FromHost["tavernbench"]>(
  { child, ended }: Program,
  kind: Kind,
): Promise<Extract<FromHost, { tavernbench: Kind }> | null> {
  return new Promise((resolve) => {
    child.on("message", function listen(message: Extract<FromHost, { tavernbench: Kind }> | null) {
      if (message?.tavernbench !== kind) return;
      child.off("message", listen);
      resolve(message);
    });
    void ended.then(() => resolve(null));
  });
}
