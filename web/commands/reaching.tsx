import { type ReactNode, use } from "react";
import { Command, LocalLab } from "./command.tsx";

/** Says what a shell needs before a command reaches this lab. A local lab's commands need nothing. */
export function Reaching(): ReactNode {
  if (use(LocalLab)) return null;
  return (
    <>
      <p>
        Install the command with <code>./install.sh</code> in a checkout of TavernBench, and log in once:
      </p>
      <Command words={["login"]} />
    </>
  );
}
