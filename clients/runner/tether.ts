import { type ChildProcess, spawn } from "node:child_process";

/**
 * Kills a child if this process ends first, even by a SIGKILL, after which no handler of ours runs. A shell waits on a
 * pipe from this process, which closes however it ends. A negative `target` is a process group.
 */
export function killWithUs(child: ChildProcess, target: number): void {
  const shell = spawn("/bin/sh", ["-c", 'read -r _; kill -9 "$0"', String(target)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // With no room for another process, the child only goes unguarded.
  shell.on("error", () => {});
  child.once("exit", () => shell.kill("SIGKILL"));
}
