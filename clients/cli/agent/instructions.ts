import { Option } from "commander";
import { findCredential } from "../../../core/protocol/credentials.ts";
import { sha256Hex } from "../../../core/protocol/digest.ts";
import { AddedInstructions, INSTRUCTIONS_SETTING } from "../../../core/protocol/instructions.ts";
import { LIMITS } from "../../../core/protocol/limits.ts";
import type { Run } from "../../../core/protocol/run.ts";
import type { Client } from "../../../sdk/client.ts";
import { FileError } from "../../formats/file-error.ts";
import { readPlainText } from "../../formats/files.ts";
import type { Configuration } from "../../runner/configuration.ts";
import { UsageError } from "../errors.ts";
import type { Earlier } from "./choose.ts";
import type { AgentFlags } from "./flags.ts";

export interface KeepFlag {
  keepInstructions?: boolean;
}

/** Only a command that makes a trial set takes this flag, since the text is kept on the set. */
export function keepInstructionsOption(): Option {
  return new Option("--keep-instructions", "let the lab keep the text of --instructions, and not only its hash");
}

/** The text to send with a new set, which is none unless the builder asked. */
export function textToKeep({ keepInstructions }: KeepFlag, { instructions }: Configuration): string | undefined {
  if (keepInstructions && instructions === undefined) throw new UsageError("--keep-instructions needs --instructions.");
  return keepInstructions ? instructions : undefined;
}

/**
 * Returns the text to add to an agent's instructions: that of the file, or else the earlier set's or run's. A fork may
 * try another text, but a resumed set may not. `flag` is the name that an error gives for the file.
 */
export async function chooseInstructions(
  file: AgentFlags["instructions"],
  earlier: Earlier | undefined,
  flag = "instructions",
): Promise<string | undefined> {
  const recorded = earlier?.settings[INSTRUCTIONS_SETTING];
  const isResumed = earlier?.used !== undefined;
  if (file === undefined) {
    if (recorded === undefined || earlier?.instructions !== undefined) return earlier?.instructions;
    const without = isResumed ? "" : `, or --no-${flag} to play without them`;
    throw new UsageError(
      `It was played with added instructions, of which the lab has only the hash (${shortHash(recorded)}). Give their file with --${flag}${without}.`,
    );
  }
  const text = file === false ? undefined : await readInstructions(file);
  if (isResumed && recorded !== (text && sha256Hex(text))) {
    const had = recorded ? `other instructions (hash ${shortHash(recorded)})` : "no added instructions";
    throw new UsageError(
      `The set was played with ${had}. A set is one configuration, so start a new one to change that.`,
    );
  }
  return text;
}

/** A run, with the text of its added instructions if its trial set, or that of the run it was forked from, kept it. */
export async function withKeptInstructions(client: Client, run: Run): Promise<Earlier> {
  const hash = run.settings[INSTRUCTIONS_SETTING];
  if (hash === undefined) return run;
  let root = run;
  while (root.fork_of) root = (await client.getRun(root.fork_of.run_id)).run;
  const set = root.trial_set_id === null ? undefined : (await client.getTrialSet(root.trial_set_id)).trial_set;
  return set?.settings[INSTRUCTIONS_SETTING] === hash ? { ...run, instructions: set.instructions } : run;
}

export function shortHash(hash: string): string {
  return hash.slice(0, 12);
}

/** Line endings and the space around the text are left out of it, so that an editor's habits never change its hash. */
async function readInstructions(path: string): Promise<string> {
  const text = (await readPlainText(path)).trim();
  if (text === "") throw new FileError(`Cannot use ${path}: it is empty.`);
  if (!AddedInstructions.safeParse(text).success)
    throw new FileError(`Cannot use ${path}: it is over ${LIMITS.instructionsChars.toLocaleString("en")} characters.`);
  if (findCredential(text))
    throw new FileError(`Cannot use ${path}: it seems to hold a key or a token. Take that out.`);
  return text;
}
