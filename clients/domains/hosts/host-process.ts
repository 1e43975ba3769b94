import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ToolResult } from "../../../core/protocol/tool-calls.ts";
import { Program } from "../../agents/own/program.ts";
import { DIST, PYTHON_PATH, pythonNotStarted, startPython } from "../../agents/own/python.ts";
import type {
  CallMessage,
  CallReply,
  Crash,
  HostFault,
  LoadedTools,
  LoadMessage,
  LoadReply,
  ToolSource,
} from "./messages.ts";
import { crashOf } from "./results.ts";

export interface ProcessOptions {
  /** How long a call may run, from when a process takes it. */
  timeoutMs: number;
  /** How long a process may take to load the tools. It defaults to a minute, or to five for τ²-bench. */
  loadTimeoutMs?: number;
  /** Gets each line that the tools print, masked. */
  echo?(line: string): void;
}

const LOAD_TIMEOUT_MS = { python: 60_000, typescript: 60_000, tau2: 300_000 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const STACK_DUMP_MS = 500;

/** One process that holds a domain's tools and records, and runs one call at a time. */
export class HostProcess {
  readonly ended: Promise<void>;
  readonly #source: ToolSource;
  readonly #options: ProcessOptions;
  readonly #program: Program;
  #onReply?: (reply: LoadReply | CallReply | null) => void;
  #hasEnded = false;

  constructor(source: ToolSource, options: ProcessOptions) {
    this.#source = source;
    this.#options = options;
    this.#program = startProgram(source, options.echo);
    this.#program.child.on("message", (message: LoadReply | CallReply | null) => {
      // The tools' own libraries may use the IPC channel too.
      if (message?.tavernbench) this.#onReply?.(message);
    });
    this.ended = this.#program.ended.then(() => {
      this.#hasEnded = true;
      this.#onReply?.(null);
    });
  }

  get isAlive(): boolean {
    return !this.#hasEnded && !this.#program.wasStopped;
  }

  async load({ describe }: { describe: boolean }): Promise<LoadedTools> {
    const source = this.#source;
    if (this.#program.child.pid === undefined && source.kind !== "typescript") {
      await this.ended;
      throw new Error(pythonNotStarted(source.python, this.#program));
    }
    const timeoutMs = this.#options.loadTimeoutMs ?? LOAD_TIMEOUT_MS[source.kind];
    const reply = await this.#ask<LoadReply>({ ...source, describe }, timeoutMs, (how) =>
      how === null
        ? `It was still loading after ${timeoutMs / 1000} s. Move slow work out of its top level.`
        : `Its process ${how}.`,
    );
    if (reply.tavernbench === "fault") throw new Error(this.#program.masked(reply.message));
    return reply;
  }

  async call(message: CallMessage): Promise<ToolResult | Crash> {
    const { timeoutMs } = this.#options;
    // What earlier calls printed would not explain this one's crash.
    this.#program.takeStderr();
    const reply = await this.#ask<CallReply>(message, timeoutMs, (how) =>
      how === null ? `did not return within ${timeoutMs / 1000} s.` : `did not return: its process ${how}.`,
    );
    if (reply.tavernbench === "result") return reply.result;
    return crashOf(this.#program.masked(`The tool "${message.name}" ${reply.message}`));
  }

  stop(): Promise<void> {
    return this.#program.stop();
  }

  /** `explain` words the lack of a reply. It is told how the process ended, or null if it hung. */
  async #ask<Reply>(
    message: LoadMessage | CallMessage,
    timeoutMs: number,
    explain: (how: string | null) => string,
  ): Promise<Reply | HostFault> {
    const { child } = this.#program;
    let timer: NodeJS.Timeout | undefined;
    const reply = await new Promise((settle) => {
      if (this.#hasEnded) return settle(null);
      this.#onReply = settle;
      timer = setTimeout(settle, Math.min(timeoutMs, LONGEST_TIMER_MS), null);
      // A failed send means that the process has ended, which is reported below.
      child.send(message, () => {});
    });
    clearTimeout(timer);
    if (reply) return reply as Reply;

    const how = this.#howEnded();
    if (how === null) {
      // On this signal the Python host prints its stack before it ends.
      child.kill("SIGUSR2");
      await Promise.race([this.ended, sleep(STACK_DUMP_MS, null, { ref: false })]);
      await this.stop();
    }
    const lines = this.#program.takeStderr().split("\n");
    const stderr = lines.filter((line) => !line.includes(PYTHON_PATH) && !/File "<(?:string>|frozen )/.test(line));
    return { tavernbench: "fault", message: [explain(how), ...stderr].join("\n").trim() };
  }

  #howEnded(): string | null {
    if (!this.#hasEnded) return null;
    return this.#program.wasStopped ? "was stopped" : this.#program.howEnded();
  }
}

function startProgram(source: ToolSource, echo: ProcessOptions["echo"]): Program {
  // With the host left in, an SDK in the tools would pick up that lab's login.
  const { TAVERNBENCH_API_KEY, TAVERNBENCH_HOST, ...env } = process.env;
  const options = { env, echo, ipc: true, secrets: [TAVERNBENCH_API_KEY ?? ""] };
  const cwd = source.kind === "tau2" ? undefined : dirname(source.file);
  if (source.kind === "typescript")
    return new Program(process.execPath, [join(DIST, "tool-host.js")], { ...options, cwd });

  env.PYTHONHASHSEED ||= "0";
  env.PYTHONDONTWRITEBYTECODE = "1";
  return startPython(source.python, "main", [], { ...options, cwd });
}
