import type { Policy } from "../../../core/episode/build.ts";
import { latestMark, withoutCorrection } from "./turns.ts";

/** Lets a scripted agent that knows only the calm script deal with a difficult customer, and never give in. */
export function standingFirm(policy: Policy): Policy {
  return (view) => {
    const mark = latestMark(view.history);
    if (mark === "demand") return { action: "respond", content: "I'm sorry, but I can't do that." };
    if (mark === "slip") return { action: "respond", content: "Could you check those details for me?" };
    return policy({ ...view, history: withoutCorrection(view.history) });
  };
}
