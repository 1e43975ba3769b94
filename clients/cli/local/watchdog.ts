import { type ChildProcess, spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { basename } from "node:path";

/**
 * Makes every workerd that this process starts die with it. After a SIGKILL no handler of ours runs, and an orphan
 * would keep the port and go on writing to the data folder. Returns the function that stops watching for new ones.
 */
export function watchWorkerd(): () => void {
  const onChild = (message: unknown) => {
    const { process: child } = message as { process: ChildProcess };
    child.once("spawn", () => {
      if (basename(child.spawnfile) === "workerd") guard(child);
    });
  };
  subscribe("child_process", onChild);
  return () => unsubscribe("child_process", onChild);
}

/** The shell waits on a pipe from this process, which closes however this process ends. */
function guard(workerd: ChildProcess): void {
  const shell = spawn("/bin/sh", ["-c", 'read -r _; kill -9 "$0"', String(workerd.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  workerd.once("exit", () => shell.kill("SIGKILL"));
}
