import { Command, CommanderError } from "commander";
import { VERSION } from "../../sdk/client.ts";
import { addBisect } from "./commands/bisect.ts";
import { addCheck } from "./commands/check.ts";
import { addCompare } from "./commands/compare.ts";
import { addConcierge } from "./commands/concierge.ts";
import { addDatasets } from "./commands/datasets.ts";
import { addDemo } from "./commands/demo.ts";
import { addDiagnose } from "./commands/diagnose.ts";
import { addDiff } from "./commands/diff.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addExport } from "./commands/export.ts";
import { addFork } from "./commands/fork.ts";
import { addImport } from "./commands/import.ts";
import { addInit } from "./commands/init.ts";
import { addLabel } from "./commands/label.ts";
import { addLogin } from "./commands/login.ts";
import { addMcp } from "./commands/mcp.ts";
import { addOpen } from "./commands/open.ts";
import { addPlay } from "./commands/play.ts";
import { addReplay } from "./commands/replay.ts";
import { addReport } from "./commands/report.ts";
import { addRetest } from "./commands/retest.ts";
import { addRun } from "./commands/run.ts";
import { addRuns } from "./commands/runs.ts";
import { addServe } from "./commands/serve.ts";
import { addSets } from "./commands/sets.ts";
import { addShow } from "./commands/show.ts";
import { addStop } from "./commands/stop.ts";
import { addVerify } from "./commands/verify.ts";
import { reportError, UsageError } from "./errors.ts";
import { exitWhenOutputFails, guardConsole } from "./standard-streams.ts";

const HELP = `
Environment:
  TAVERNBENCH_HOST, TAVERNBENCH_API_KEY  The lab to use. With no key, the host's login is used.
  TAVERNBENCH_HOME                       The folder of the logins and the local lab (~/.tavernbench).
                                         With no host, that lab starts, and stops after 30 idle minutes.

Exit codes: 0 done, 1 an error or a failed check, 2 wrong usage.

Examples:
  tavernbench run --agent flaky --trials 8
  tavernbench run --agent tool-calling --model openai/gpt-4o
  tavernbench run --agent-command "python agent.py"`;

const program = new Command("tavernbench")
  .description("See why your agent failed.")
  .version(VERSION)
  .option("--json", "print one JSON document, and errors as JSON on standard error")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ writeErr: () => {} })
  .exitOverride()
  .addHelpText("after", HELP);
const GROUPS = {
  "Try it:": [addDemo, addPlay],
  "Measure an agent:": [addRun, addReport, addCompare, addRetest],
  "Your own domain and rules:": [addInit, addCheck],
  "τ-bench:": [addDatasets, addImport],
  "Find things:": [addSets, addRuns, addShow],
  "Explain a run:": [addDiagnose, addLabel, addDiff, addFork, addBisect, addReplay],
  "Keep evidence:": [addExport, addVerify],
  "The lab:": [addServe, addLogin, addMcp, addOpen, addStop, addConcierge, addDoctor],
};
for (const [heading, commands] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of commands) add(program);
}
program.helpCommand(true);

const args = process.argv.slice(2);
const asJson = args.includes("--json") || args[0] === "concierge";

exitWithLauncher();
guardConsole();
// Losing a progress line or a line of the background lab's log is no reason to stop the work that it tells of.
process.stderr.on("error", () => {});
if (args.includes("--background")) process.stdout.on("error", () => {});
else exitWhenOutputFails((error) => reportError(error, asJson));

try {
  await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
} catch (error) {
  if (!(error instanceof CommanderError && error.exitCode === 0)) {
    process.exitCode = reportError(error instanceof CommanderError ? usageError(error) : error, asJson);
  }
}

function usageError({ code, message }: CommanderError): UsageError {
  const what = code === "commander.help" ? "Name a command" : message.replace(/^error: /, "").replace(/\.$/, "");
  return new UsageError(`${what}. See tavernbench --help.`);
}

/** On an old Node, the launcher runs the CLI as a child process, which must exit when the launcher is killed. */
function exitWithLauncher(): void {
  if (!process.env.TAVERNBENCH_TETHERED) return;
  delete process.env.TAVERNBENCH_TETHERED;
  process.on("disconnect", () => process.exit(1));
  process.channel?.unref();
}
