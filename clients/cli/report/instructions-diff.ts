import { diffArrays } from "diff";
import { INSTRUCTIONS_SETTING } from "../../../core/protocol/instructions.ts";
import type { TrialSet } from "../../../core/protocol/trial-set.ts";
import type { Block } from "./document.ts";

type Side = Pick<TrialSet, "settings" | "instructions">;

/** Shows the lines by which two sets' added instructions differ, as far as their texts were kept. */
export function instructionsDiff(base: Side, other: Side): Block[] {
  if (base.settings[INSTRUCTIONS_SETTING] === other.settings[INSTRUCTIONS_SETTING]) return [];
  const [before, after] = [linesOf(base), linesOf(other)];
  if (!before || !after)
    return [{ paragraph: "The instructions differ. To see how, run both sets with --keep-instructions." }];
  const items = diffArrays(before, after)
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) => value.map((line) => ({ title: `${added ? "Added" : "Removed"}: ${line}` })));
  if (items.length === 0) return [{ paragraph: "The instructions differ only in blank lines." }];
  return [{ heading: "How the instructions changed" }, { items }];
}

function linesOf({ settings, instructions }: Side): string[] | undefined {
  if (settings[INSTRUCTIONS_SETTING] === undefined) return [];
  return instructions?.split("\n").filter((line) => line.trim() !== "");
}
