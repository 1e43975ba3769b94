import { type ReactNode, use } from "react";
import { Link } from "wouter";
import { LocalLab } from "./command.tsx";

/** Says what a shell needs before a command reaches this lab. A local lab's commands need nothing. */
export function Reaching(): ReactNode {
  if (use(LocalLab)) return null;
  return (
    <p>
      Install the command with <code>./install.sh</code> in a checkout of TavernBench. Then{" "}
      <Link href="/account/keys">create an API key</Link>, and paste its two lines into a terminal.
    </p>
  );
}
