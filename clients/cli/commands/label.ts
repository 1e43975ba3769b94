import { type Command, InvalidArgumentError, Option } from "commander";
import { CauseCode, Owner } from "../../../core/protocol/cause.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import { connect } from "../connect.ts";
import { UsageError } from "../errors.ts";
import { print } from "../output.ts";
import { wholeNumber } from "../parse-flags.ts";
import { diagnosisPage } from "./diagnose.ts";

interface Flags {
  at?: number;
  owner?: Owner;
  cause?: string;
  note?: string;
  confirm?: true;
  undo?: true;
}

const CORRECTION = ["at", "owner", "cause"];

export function addLabel(program: Command): void {
  program
    .command("label")
    .summary("confirm or correct a failed run's cause")
    .description(
      "Say what really caused a failure. Reports, filters and exports follow your label. The seal is untouched.",
    )
    .argument("<run>", "the run's id")
    .option("--at <n>", "the decisive action, if one is to blame", wholeNumber(1, Number.MAX_SAFE_INTEGER))
    .addOption(new Option("--owner <owner>", "whose fault it was").choices(Owner.options))
    .option("--cause <code>", "such as task_wrong (default: that of a candidate that agrees, or else other)", causeCode)
    .option("--note <text>", "what happened, in your words", noteText)
    .addOption(new Option("--confirm", "agree with the present cause").conflicts(CORRECTION))
    .addOption(new Option("--undo", "take the label back").conflicts([...CORRECTION, "note", "confirm"]))
    .action(async (runId: string, { at, owner, cause, note, confirm, undo }: Flags, command: Command) => {
      if (!owner && !confirm && !undo) throw new UsageError("Give --at and --owner, or --confirm, or --undo.");
      if (at === undefined && (owner === "agent" || owner === "user"))
        throw new UsageError(`--owner ${owner} needs --at, with the number of the decisive action.`);
      const lab = await connect();
      const diagnosis = await (undo
        ? lab.client.removeLabel(runId)
        : lab.client.label(runId, { action_sequence: at, owner, code: cause, note, confirm }));
      await print(command, diagnosis, () => diagnosisPage(lab, runId, diagnosis));
    });
}

function causeCode(text: string): string {
  if (CauseCode.safeParse(text).success) return text;
  throw new InvalidArgumentError("It must be up to 60 lower-case letters, digits and _, starting with a letter.");
}

function noteText(text: string): string {
  if ([...text].length <= LIMITS.noteChars) return text;
  throw new InvalidArgumentError(`It must have at most ${LIMITS.noteChars} characters.`);
}
