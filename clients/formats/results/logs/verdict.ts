import { isRecordedPass } from "../../../../core/diagnosis/against-record.ts";
import type { JsonObject } from "../../../../core/protocol/json.ts";
import type { RecordedVerdict } from "../../../../core/protocol/recorded-verdict.ts";
import { clipped } from "../../../../core/protocol/wording.ts";
import { refuseFile } from "../refuse-file.ts";

export const VERDICT_FIELDS = ["verdict", "recorded_verdict", "passed", "success", "reward"];

const PASSES = /^(?:pass|passed|success|successful|succeeded|true|yes)$/;
const FAILURES = /^(?:fail|failed|failure|false|no)$/;
const NONE = /^(?:|unscored|unknown|none|null|nan|n\/a)$/;

/** Reads a conversation's verdict. A reward between 0 and 1 is a failure, as in τ-bench, unless another field decides. */
export function readVerdict(entry: JsonObject, place: string): { verdict?: RecordedVerdict; reward?: number } {
  const said = VERDICT_FIELDS.flatMap((field) => {
    const value = entry[field] ?? "";
    const word = typeof value === "object" ? "?" : String(value).trim().toLowerCase();
    if (NONE.test(word)) return [];
    const score = PASSES.test(word) ? 1 : FAILURES.test(word) ? 0 : Number(word);
    return { field, score, isClear: score === 0 || isRecordedPass(score) };
  });
  const clear = said.filter(({ isClear }) => isClear);
  const isUsable = ({ field, score, isClear }: (typeof said)[number]) =>
    isClear || (field === "reward" && (clear.length > 0 ? Number.isFinite(score) : score > 0 && score < 1));
  const odd = said.find((one) => !isUsable(one));
  if (odd)
    refuseFile(
      place,
      `its "${odd.field}" is ${clipped(JSON.stringify(entry[odd.field]), 40)}, which is no verdict. Use true or false, 1 or 0, or "passed" or "failed"`,
    );
  const [first = said[0], ...rest] = clear;
  if (!first) return {};
  const other = rest.find(({ score }) => isRecordedPass(score) !== isRecordedPass(first.score));
  if (other) refuseFile(place, `its "${first.field}" and its "${other.field}" disagree. Keep one of the two`);
  return {
    verdict: isRecordedPass(first.score) ? "passed" : "failed",
    reward: said.find(({ field }) => field === "reward")?.score,
  };
}
