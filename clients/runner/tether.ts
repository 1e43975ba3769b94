import { type ChildProcess, spawn } from "node:child_process";

/**
 * Kills a child if this process ends first, even by a SIGKILL, after which no handler of ours runs. A shell waits on a
 * pipe from this process, which closes however it ends. A negative `target` is a process group.
 */
export function killOnParentExit(child: ChildProcess, target: number): void {
  const shell = spawn("/bin/sh", ["-c", 'read -r _; kill -9 "$0"', String(target)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // If the shell cannot be spawned, the child still runs, only without this protection.
  shell.on("error", () => {});
  child.once("exit", () => shell.kill("SIGKILL"));
}
