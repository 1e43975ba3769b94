import type { ChildProcess } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { basename } from "node:path";
import { killOnParentExit } from "../../runner/tether.ts";

/**
 * Makes every workerd that this process starts die with it. An orphan would keep the port and go on writing to the
 * data folder. Returns the function that stops watching for new ones.
 */
export function watchWorkerd(): () => void {
  const onChild = (message: unknown) => {
    const { process: child } = message as { process: ChildProcess };
    child.once("spawn", () => {
      if (basename(child.spawnfile) === "workerd") killOnParentExit(child, Number(child.pid));
    });
  };
  subscribe("child_process", onChild);
  return () => unsubscribe("child_process", onChild);
}
