import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { maskCredentials } from "../../../core/protocol/credentials.ts";
import { OUTAGE_EXIT_CODE } from "../../../sdk/function-agent/outages.ts";
import { Outage } from "../../runner/endings.ts";
import { killOnParentExit } from "../../runner/tether.ts";
import { readMaskedLines } from "./output-lines.ts";
import { secretsIn } from "./secrets.ts";

const STDERR_KEPT_CHARS = 64_000;
const STDERR_SHOWN_CHARS = 3000;
const GRACE_MS = 2000;

export interface ProgramOptions {
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** Values to mask in the program's output, in addition to the secrets found in `env`. */
  secrets?: string[];
  /** Gets each line that the program prints, masked. */
  echo?(line: string): void;
  /** Whether to open a Node IPC channel to the program. */
  ipc?: boolean;
}

/** A user's agent or tools. The program has its own process group, so that whatever it starts ends with it. */
export class Program {
  readonly child: ChildProcess;
  /** Resolves once the program has ended and its standard error has been read. */
  readonly ended: Promise<void>;
  /** Whether `stop` has been called, which tells a requested exit from a crash. */
  wasStopped = false;
  readonly #secrets: string[];
  #stderr = "";

  constructor(file: string, args: string[], { env, cwd, secrets = [], echo, ipc }: ProgramOptions) {
    this.#secrets = [...secrets, ...secretsIn(env)];
    const stdout = echo ? "pipe" : "ignore";
    this.child = spawn(file, args, {
      env,
      cwd,
      detached: true,
      stdio: ["ignore", stdout, "pipe", ipc ? "ipc" : "ignore"],
    });
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      const all = this.#stderr + text;
      // The line that was cut in two is dropped as well, since half a key could not be recognised and masked.
      this.#stderr = all.length > STDERR_KEPT_CHARS ? all.slice(-STDERR_KEPT_CHARS).replace(/^.{0,2000}/, "") : all;
    });
    for (const input of [this.child.stdout, this.child.stderr]) {
      if (input && echo) readMaskedLines(input, this.#secrets, echo);
    }
    this.ended = this.#whenEnded();
  }

  /** Returns the error to end a run with when the program has exited and left that run active. */
  failure(): Error {
    const { exitCode, pid } = this.child;
    if (pid === undefined) return new Outage(this.withStderr("The program could not be started."));
    if (exitCode === OUTAGE_EXIT_CODE) return new Outage(this.withStderr("The program reported an outage."));
    return new Error(this.withStderr(`The program ${this.howEnded()} while the run was active.`));
  }

  /** Completes a sentence about a program that has ended, such as "exited with code 1". */
  howEnded(): string {
    const { exitCode, signalCode } = this.child;
    return signalCode ? `was killed by ${signalCode}` : `exited with code ${exitCode}`;
  }

  withStderr(message: string): string {
    const masked = this.masked(this.#stderr).trim();
    return masked ? `${message} Its standard error ends:\n${masked.slice(-STDERR_SHOWN_CHARS)}` : message;
  }

  /** Returns what the program has written to standard error since the last call, masked. */
  takeStderr(): string {
    const text = this.#stderr;
    this.#stderr = "";
    return this.masked(text).trim();
  }

  masked(text: string): string {
    return maskCredentials(stripVTControlCharacters(text), this.#secrets);
  }

  async stop(): Promise<void> {
    this.wasStopped = true;
    this.#signal("SIGTERM");
    const timer = setTimeout(() => this.#signal("SIGKILL"), GRACE_MS);
    await this.ended;
    clearTimeout(timer);
  }

  async #whenEnded(): Promise<void> {
    const { child } = this;
    const closed = new Promise((resolve) => child.on("close", resolve));
    if (child.pid !== undefined) killOnParentExit(child, -child.pid);
    await once(child, "exit").catch((error: Error) => {
      this.#stderr += error.message;
    });
    this.#killGroup("SIGKILL");
    // A process that left the group may still hold the pipes.
    await Promise.race([closed, sleep(GRACE_MS, null, { ref: false })]);
    child.stdout?.destroy();
    child.stderr?.destroy();
  }

  #signal(signal: NodeJS.Signals): void {
    if (this.child.exitCode === null && this.child.signalCode === null) this.#killGroup(signal);
  }

  #killGroup(signal: NodeJS.Signals): void {
    try {
      if (this.child.pid !== undefined) process.kill(-this.child.pid, signal);
    } catch {
      // Nothing is left of the group.
    }
  }
}
