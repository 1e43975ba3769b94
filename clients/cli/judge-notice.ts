import { counted } from "../../core/protocol/wording.ts";
import type { Lab } from "./connect.ts";
import { notice } from "./output.ts";

const IDS_NAMED = 12;

/** Before anything is spent, says which model will judge, or that none will. */
export async function announceJudge({ client, isLocal }: Lab, judgedTaskIds: string[]): Promise<void> {
  if (judgedTaskIds.length === 0) return;
  const ids = `${judgedTaskIds.slice(0, IDS_NAMED).join(", ")}${judgedTaskIds.length > IDS_NAMED ? " and more" : ""}`;
  const tasks = `${counted(judgedTaskIds.length, "task")} (${ids})`;
  const { judge } = await client.listModels();
  if (judge) return notice(`The lab will call ${judge.id} to judge ${tasks}.`);
  const advice = isLocal
    ? "To have one, run tavernbench stop, and then this again with JUDGE_MODEL set, such as to openai/gpt-4.1."
    : "Its operator names one in JUDGE_MODEL.";
  notice(
    `The lab has no judge, and ${tasks} cannot be passed without one. A run that meets their other checks will be unscored. ${advice}`,
  );
}
