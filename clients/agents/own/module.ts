import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunView } from "../../../core/protocol/action.ts";
import type { Outcome } from "../../../core/protocol/run.ts";
import { traceparentOf } from "../../../core/protocol/trace-context.ts";
import type { Agent } from "../../../sdk/agent.ts";
import { sendableAction } from "../../../sdk/function-agent/turns.ts";
import type { Action } from "../../../sdk/wire.ts";
import type { Configuration, Episode } from "../../runner/configuration.ts";
import { OUT_OF_TIME, Outage } from "../../runner/endings.ts";
import { playRun } from "../../runner/play-run.ts";
import type { Echo } from "./command.ts";
import { CrashBrake } from "./crash-brake.ts";
import { Program, type ProgramOptions } from "./program.ts";
import { DIST, pythonNotStarted, startPython } from "./python.ts";

/** A user's agent that is loaded by a host of ours: module-host.ts, or for Python, tavernbench/_host/agent.py. */
export type ModuleSource =
  | { kind: "typescript"; file: string }
  | { kind: "python"; python: string; file: string }
  | { kind: "tau2"; python: string; module: string; name: string; options: object };

/** A host is sent the run's view, with only the part of the history that it has not yet seen. */
type ToHost = RunView | { tavernbench: "ended" };
export type FromHost = { tavernbench: "loaded"; file: string } | { tavernbench: "action"; action: Action | null };

const UNWIND_MS = 2000;
const PROGRAM_REMEDY = "--agent gives a file no key. A program that calls the lab itself goes in --agent-command.";

/** Runs a user's agent module in a new process for each run, so that not even an endless loop can hold up the set. */
export function modulePlayer(source: ModuleSource, echo?: Echo): Pick<Configuration, "play" | "brake"> {
  const brake = new CrashBrake();
  return {
    brake,
    play: (episode) =>
      brake.watch(async (crashed) => {
        const host = startHost(source, echo?.(episode.view.run.id), episode.view.run.id);
        const agent = remoteAgent(host, crashed);
        if (source.kind === "typescript") return playRun(agent, episode).finally(() => host.stop());
        return playPython(agent, host, episode);
      }),
  };
}

/** Loads the module in a child process, and returns the file that its code is in, or why that failed. */
export async function checkModule(
  source: ModuleSource,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<{ file: string } | { fault: string }> {
  const host = startHost(source);
  const givenUp = AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(timeoutMs))]);
  givenUp.addEventListener("abort", () => host.stop());
  const loaded = await nextMessage(host, "loaded");
  await host.stop();
  if (loaded) return loaded;
  if (host.child.pid === undefined && source.kind !== "typescript")
    return { fault: pythonNotStarted(source.python, host) };
  const fault = host.withStderr(givenUp.aborted ? OUT_OF_TIME : "It failed as it was loaded.");
  // A module gets none of these variables, so the client's own advice, to set them, would lead nowhere.
  return { fault: /TAVERNBENCH_(HOST|API_KEY|RUN_ID)/.test(fault) ? `${fault}\n${PROGRAM_REMEDY}` : fault };
}

function startHost(source: ModuleSource, echo?: ProgramOptions["echo"], runId?: string): Program {
  const { TAVERNBENCH_API_KEY, TAVERNBENCH_HOST, ...env } = process.env;
  if (runId) env.TRACEPARENT = traceparentOf(runId);
  const options = { env, echo, ipc: true };
  if (source.kind === "typescript")
    return new Program(process.execPath, [join(DIST, "module-host.js"), source.file], options);
  return startPython(source.python, "agent", [JSON.stringify(source)], options);
}

/** SIGTERM would skip Python's `finally` blocks and exit handlers, so its host first gets a moment to end by itself. */
async function playPython(agent: Agent, host: Program, episode: Episode): Promise<Outcome> {
  let isBusy = false;
  async function act(view: RunView): Promise<Action | null> {
    isBusy = true;
    const action = await agent.act(view);
    isBusy = false;
    return action && sendableAction(action);
  }
  try {
    return await playRun({ act }, episode);
  } finally {
    if (!isBusy) {
      host.child.send({ tavernbench: "ended" } satisfies ToHost, () => {});
      await Promise.race([host.ended, sleep(UNWIND_MS, null, { ref: false })]);
    }
    await host.stop();
  }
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
