import { counted } from "../../core/protocol/wording.ts";
import type { Lab } from "./connect.ts";
import { notice } from "./output.ts";

const MAX_IDS_SHOWN = 12;

/** Tells the user which model will judge these tasks, or that none will, before any tokens are spent. */
export async function announceJudge(lab: Lab, judgedTaskIds: string[]): Promise<void> {
  if (judgedTaskIds.length === 0) return;
  const ids = `${judgedTaskIds.slice(0, MAX_IDS_SHOWN).join(", ")}${judgedTaskIds.length > MAX_IDS_SHOWN ? " and more" : ""}`;
  const tasks = `${counted(judgedTaskIds.length, "task")} (${ids})`;
  const { judge } = await lab.client.listModels();
  if (judge) return notice(`The lab will call ${judge.id} to judge ${tasks}.`);
  notice(
    `The lab has no judge, and ${tasks} cannot be passed without one. A run that meets their other checks will be unscored. ${judgeAdvice(lab)}`,
  );
}

export function judgeAdvice({ isLocal }: Lab): string {
  return isLocal
    ? "To have one, run tavernbench stop, and then this again with JUDGE_MODEL set, such as to openai/gpt-4.1."
    : "Its operator names one in JUDGE_MODEL.";
}
