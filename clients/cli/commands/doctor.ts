import type { Command } from "commander";
import { type Check, runChecks } from "../checks.ts";
import { green, print, red, rows } from "../output.ts";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .summary("say what is wrong with your set-up")
    .description(
      "Check this machine, the lab, and the key or login. With an operator's key, also the lab's upkeep. Exits 1 if a check fails.",
    )
    .action(async (_options: object, command: Command) => {
      const checks = await Array.fromAsync(runChecks());
      const ok = checks.every((check) => check.ok);
      await print(
        command,
        { ok, checks },
        () => `${rows(checks.map(line))}\n\n${ok ? green("All is well.") : red("Something is wrong.")}`,
      );
      if (!ok) process.exitCode = 1;
    });
}

function line({ name, ok, message }: Check): [string, string] {
  return [`${ok ? "ok     " : "PROBLEM"} ${name}`, message];
}
