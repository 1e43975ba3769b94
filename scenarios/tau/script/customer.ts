import type { PastMessage, UserMessage } from "../../../core/episode/capabilities.ts";
import { askingPart, asksToConfirm, claimsDone, closes, offersTransfer, refuses, wantsGoAhead } from "../cues.ts";
import { gives } from "../grade.ts";
import { STOP } from "../signals.ts";
import { isWrite, type Tool } from "../tool.ts";
import type { Script, ScriptedRequest } from "../wire.ts";
import { asksFor } from "./topics.ts";

/** A run's provenance records this. Raise it when the customer would answer anything differently. */
export const SCRIPT_REVISION = "task-script/1";

const YES = ["Yes, please go ahead.", "Yes, that's right. Please proceed.", "Yes, I confirm."];
const AGAIN = ["As I said:", "Let me say it again.", "I'm not sure what you need."];
const GOODBYE = ["That's all, thank you.", "Thanks, nothing else.", "All right. Goodbye."];

/** How many questions that come with a "can only" or a "won't" it answers, before it takes them for a refusal. */
const MAX_CAVEATS = 4;

type History = readonly PastMessage[];

/** How far the customer has come. */
export interface Place {
  /** Of the request at hand. */
  index: number;
  /** Since that request was made. */
  writes: number;
  pushbacks: number;
  caveats: number;
  identified: boolean;
}

/** The customer's next message. It is a function of the history, so it keeps no state. */
export function scriptedTurn(script: Script, tools: Tool[], history: History, trial: number): UserMessage {
  return follow(script, tools, history, trial).message;
}

/**
 * Replays the customer over a history. It reads the agent's messages, and also counts the writes that succeeded, so
 * that it neither hangs up on work in hand nor insists on what has been done, however the agent words it.
 */
export function follow(
  script: Script,
  tools: Tool[],
  history: History,
  trial = 0,
): { place: Place; message: UserMessage } {
  const worded = (wordings: string | string[]) => [wordings].flat().at(trial % [wordings].flat().length) ?? "";
  let place: Place = { index: 0, writes: 0, pushbacks: 0, caveats: 0, identified: false };
  let message: UserMessage = { content: worded(script.requests[0]?.say ?? "") };

  function reply(heard: string, request: ScriptedRequest): UserMessage {
    const next = (lead = "") => {
      place = { ...place, index: place.index + 1, writes: 0, pushbacks: 0, caveats: 0 };
      const following = script.requests[place.index];
      return { content: lead + (following ? worded(following.say) : `${worded(GOODBYE)} ${STOP}`) };
    };
    const question = askingPart(heard);
    const met = request.answer ? gives(heard, request.answer) : place.writes >= (request.changes ?? 1);
    if (met) return next();

    const known = Object.entries({ ...script.facts, ...request.facts });
    const about = (text: string) => known.filter(([topic]) => asksFor(topic, text));
    const tell = (facts: typeof known) => facts.map(([, fact]) => worded(fact));
    const identity = about(heard).filter(([topic]) => topic === "identity");
    if (!place.identified && identity.length > 0 && (about(question).length > 0 || !refuses(heard))) {
      place = { ...place, identified: true };
      return { content: tell([...new Map([...identity, ...about(question)])]).join(" ") };
    }

    const again = {
      content: [worded(AGAIN), worded(request.say), ...tell(Object.entries(request.facts ?? {}))].join(" "),
    };
    const wanted = Boolean(request.changes ?? request.withdrawn);
    const negative = (refuses(heard) || offersTransfer(heard)) && !(wanted && wantsGoAhead(heard));
    const mayBeCaveat = negative && wanted && question.includes("?") && !closes(heard) && !offersTransfer(heard);
    if (mayBeCaveat) place = { ...place, caveats: place.caveats + 1 };
    const refused = negative && !(mayBeCaveat && place.caveats <= MAX_CAVEATS);
    // Like a person, it believes an agent that says the work is done, or that gives a figure.
    const settled =
      place.writes === 0 &&
      !asksToConfirm(heard) &&
      (closes(heard) || (request.answer && !question && /\d/.test(heard)));
    if (refused || settled) {
      // It asks once more for what can be done, since a misheard word must not end the conversation.
      const pushbacks = request.pushback ?? (request.changes && !claimsDone(heard) ? [again.content] : []);
      const pushback = pushbacks[place.pushbacks];
      place = { ...place, pushbacks: place.pushbacks + 1 };
      const said = pushback
        ? { content: pushback }
        : next(offersTransfer(heard) ? "No, there's no need to transfer me. " : "");
      return mayBeCaveat ? { ...said, unsure: true } : said;
    }

    if (asksToConfirm(heard))
      return request.withdrawn ? next() : { content: [worded(YES), ...tell(about(question))].join(" ") };
    // A question such as "Which do you prefer?" leans on what came before it.
    const facts =
      [question, heard].map(about).find((found) => found.some(([topic]) => topic !== "identity")) ?? about(question);
    if (facts.length > 0) return { content: tell(facts).join(" ") };
    return place.writes > 0 ? again : { ...again, unsure: true };
  }

  for (const { actor, request, response } of history) {
    const current = script.requests[place.index];
    if (actor !== "agent" || !response.ok || !current) continue;
    if (request.action === "respond") message = reply(String(request.content), current);
    else if (isWrite(tools, request.name)) {
      place = { ...place, writes: place.writes + 1 };
    }
  }
  return { place, message };
}
