import { LIMITS } from "../../../core/protocol/limits.ts";
import type { ToolInput, ToolResult, ToolSpec } from "../../../core/protocol/tool-calls.ts";
import { FileError } from "../../formats/file-error.ts";
import { type ArgumentCheck, argumentCheck } from "./arguments.ts";
import { hashCode } from "./code-hash.ts";
import { HostProcess, type ProcessOptions } from "./host-process.ts";
import type { CallMessage, Crash, LoadedTools, Tau2Description, ToolSource } from "./messages.ts";
import { crashOf, sendable } from "./results.ts";

export type { Crash, Tau2Description, ToolSource } from "./messages.ts";
export { READ_WROTE_PREFIX } from "./results.ts";

export interface HostOptions extends ProcessOptions {
  maxProcesses: number;
}

/** A process is added when calls have waited for a whole period, in which each process finished only a few. */
const GROWTH_PERIOD_MS = 100;
const FEW_CALLS = 8;
const TOOL_NAME = /^[A-Za-z0-9_-]{1,64}$/;
const STOPPED = "The tools were stopped before this call ran.";

interface QueuedCall {
  message: CallMessage;
  resolve(outcome: ToolResult | Crash): void;
}

/** The processes that run a domain's tools. They keep nothing of a run, so any of them can take any call. */
export class ToolHosts {
  readonly tools: ToolSpec[];
  /** The hash of the tools' file and of the user's other source files that it imported. */
  readonly codeSha256: string;
  readonly tau2?: Tau2Description;
  readonly #source: ToolSource;
  readonly #options: HostOptions;
  readonly #checks = new Map<string, ArgumentCheck>();
  readonly #processes = new Set<HostProcess>();
  readonly #idle: HostProcess[] = [];
  readonly #queue: QueuedCall[] = [];
  #finishedCalls = 0;
  #growthTimer?: NodeJS.Timeout;
  #isLoading = false;
  #canGrow = true;
  #isStopped = false;

  /** Starts one process and loads the tools in it. Throws a `FileError` if they cannot be used. */
  static async start(source: ToolSource, options: HostOptions): Promise<ToolHosts> {
    const host = new HostProcess(source, options);
    try {
      const hosts = new ToolHosts(source, options, await host.load({ describe: true }));
      hosts.#adopt(host);
      hosts.#idle.push(host);
      return hosts;
    } catch (error) {
      await host.stop();
      throw new FileError(loadFailure(source, error));
    }
  }

  private constructor(source: ToolSource, options: HostOptions, { tools, files, tau2 }: LoadedTools) {
    checkTools(source, tools);
    this.tools = tools;
    this.codeSha256 = hashCode(files);
    this.tau2 = tau2 && { ...tau2, starts: withNoteSizedCrashes(tau2.starts) };
    this.#source = source;
    this.#options = options;
    if (source.kind !== "tau2") for (const tool of tools) this.#checks.set(tool.name, argumentCheck(tool));
  }

  /** Runs a tool on the data set's records with `input.changes` laid over them. It never rejects. */
  async call({ name, arguments: text, changes }: ToolInput): Promise<ToolResult | Crash> {
    // τ²-bench checks nothing before a call, and its domains' errors must stay as they are.
    const checked = this.#source.kind === "tau2" ? { omit: [] } : this.#checks.get(name)?.(text);
    let outcome: ToolResult | Crash;
    if (checked && "omit" in checked) {
      outcome = await new Promise((resolve) => {
        this.#queue.push({ message: { name, arguments: text, changes, omit: checked.omit }, resolve });
        this.#dispatch();
      });
    } else {
      outcome = { output: `Error: ${checked?.fault ?? `There is no tool named "${name}".`}`, error: true, changes: [] };
    }
    if ("crash" in outcome) return outcome;
    const isRead = this.#source.kind !== "tau2" && this.tools.some((tool) => tool.name === name && !tool.write);
    return sendable(outcome, { name, isRead, kind: this.#source.kind });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#growthTimer);
    this.#failQueue(STOPPED);
    await Promise.all([...this.#processes].map((host) => host.stop()));
  }

  #dispatch(): void {
    if (this.#isStopped) {
      this.#failQueue(STOPPED);
      return;
    }
    while (this.#idle.length > 0 && this.#queue.length > 0) {
      void this.#run(this.#idle.pop() as HostProcess, this.#queue.shift() as QueuedCall);
    }
    if (this.#queue.length === 0) {
      clearTimeout(this.#growthTimer);
      this.#growthTimer = undefined;
    } else if (this.#processes.size === 0) {
      void this.#grow();
    } else {
      this.#growthTimer ??= this.#growIfSlow();
    }
  }

  async #run(host: HostProcess, { message, resolve }: QueuedCall): Promise<void> {
    resolve(await host.call(message));
    this.#finishedCalls++;
    if (host.isAlive) this.#idle.push(host);
    this.#dispatch();
  }

  #growIfSlow(): NodeJS.Timeout {
    const finishedBefore = this.#finishedCalls;
    return setTimeout(() => {
      this.#growthTimer = undefined;
      const { size } = this.#processes;
      const isSlow = this.#finishedCalls - finishedBefore < FEW_CALLS * size;
      if (isSlow && this.#canGrow && !this.#isLoading && size < this.#options.maxProcesses) void this.#grow();
      this.#dispatch();
    }, GROWTH_PERIOD_MS);
  }

  async #grow(): Promise<void> {
    this.#isLoading = true;
    let host: HostProcess | undefined;
    try {
      host = new HostProcess(this.#source, this.#options);
      this.#adopt(host);
      const { files } = await host.load({ describe: false });
      if (hashCode(files) !== this.codeSha256) throw new Error("Its code has been edited meanwhile. Start again.");
      if (host.isAlive) this.#idle.push(host);
      this.#canGrow = true;
    } catch (error) {
      // The calls can wait for the processes that still work, if there are any.
      this.#canGrow = false;
      if ([...this.#processes].every((other) => other === host)) this.#failQueue(loadFailure(this.#source, error));
      await host?.stop();
    }
    this.#isLoading = false;
    this.#dispatch();
  }

  #adopt(host: HostProcess): void {
    this.#processes.add(host);
    void host.ended.then(() => {
      this.#processes.delete(host);
      if (this.#idle.includes(host)) this.#idle.splice(this.#idle.indexOf(host), 1);
      this.#dispatch();
    });
  }

  #failQueue(reason: string): void {
    for (const { resolve } of this.#queue.splice(0)) resolve(crashOf(reason));
  }
}

function checkTools({ kind }: ToolSource, tools: ToolSpec[]): void {
  const remedies = {
    python: "Put @tool above a function.",
    typescript: "Export one, as in: export const get_card = tool({ ... })",
    tau2: "Mark a method of its toolkit with @is_tool.",
  };
  if (tools.length === 0) throw new Error(`It has no tool. ${remedies[kind]}`);
  if (tools.length > LIMITS.domainTools) {
    throw new Error(`It has ${tools.length} tools, and a domain may have ${LIMITS.domainTools}. Remove some.`);
  }
  const misnamed = tools.find(({ name }) => !TOOL_NAME.test(name));
  if (misnamed) {
    throw new Error(`Rename the tool "${misnamed.name}". A name has up to 64 ASCII letters, digits, "_" and "-".`);
  }
}

function withNoteSizedCrashes(starts: Tau2Description["starts"]): Tau2Description["starts"] {
  return Object.fromEntries(
    Object.entries(starts).map(([id, start]) => [id, "crash" in start ? crashOf(start.crash) : start]),
  );
}

function loadFailure(source: ToolSource, error: unknown): string {
  const subject = source.kind === "tau2" ? `the τ²-bench domain "${source.name}"` : source.file;
  return crashOf(`Cannot load ${subject}. ${(error as Error).message}`).crash;
}
