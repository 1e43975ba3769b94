import type { PastMessage, UserMessage } from "../../../core/episode/capabilities.ts";
import { askingPart, asksToConfirm, claimsDone, closes, offersTransfer, refuses, wantsGoAhead } from "../cues.ts";
import { gives } from "../grade.ts";
import { STOP } from "../signals.ts";
import { isWrite, type Tool } from "../tool.ts";
import type { Script, ScriptedRequest } from "../wire.ts";
import { asksFor } from "./topics.ts";

/** A run's provenance records this. Raise it when the customer would answer anything differently. */
export const SCRIPT_REVISION = "task-script/2";

const YES = ["Yes, please go ahead.", "Yes, that's right. Please proceed.", "Yes, I confirm."];
const AGAIN = ["As I said:", "Let me say it again.", "I'm not sure what you need."];
const GOODBYE = ["That's all, thank you.", "Thanks, nothing else.", "All right. Goodbye."];

/**
 * A caveat is a question that comes with words of refusal, such as "can only" or "won't". The customer answers this
 * many for each request, and takes any more as refusals.
 */
const MAX_CAVEATS = 4;

type History = readonly PastMessage[];

/** How far the customer has come through its script. */
export interface ScriptProgress {
  /** The index of the current request in the script. */
  index: number;
  /** The number of the agent's writes that have succeeded since the current request was made. */
  writes: number;
  /** How often the agent has refused the current request, or closed it without meeting it. */
  pushbacks: number;
  /** How many of the agent's questions about the current request have come with words of refusal. */
  caveats: number;
  /** Whether the customer has said who they are. */
  identified: boolean;
}

/** The customer's next message. It is a function of the history, so it keeps no state. */
export function scriptedTurn(script: Script, tools: Tool[], history: History, trial: number): UserMessage {
  return replayScript(script, tools, history, trial).message;
}

/**
 * Replays the customer over a history. It reads the agent's messages and also counts the writes that succeeded. So
 * however the agent words things, it neither hangs up on unfinished work nor insists on what is already done.
 */
export function replayScript(
  script: Script,
  tools: Tool[],
  history: History,
  trial = 0,
): { place: ScriptProgress; message: UserMessage } {
  const pickWording = (wordings: string | string[]) => [wordings].flat().at(trial % [wordings].flat().length) ?? "";
  let place: ScriptProgress = { index: 0, writes: 0, pushbacks: 0, caveats: 0, identified: false };
  let message: UserMessage = { content: pickWording(script.requests[0]?.say ?? "") };

  function reply(agentMessage: string, request: ScriptedRequest): UserMessage {
    const next = (lead = "") => {
      place = { ...place, index: place.index + 1, writes: 0, pushbacks: 0, caveats: 0 };
      const following = script.requests[place.index];
      return { content: lead + (following ? pickWording(following.say) : `${pickWording(GOODBYE)} ${STOP}`) };
    };
    const question = askingPart(agentMessage);
    const met = request.answer ? gives(agentMessage, request.answer) : place.writes >= (request.changes ?? 1);
    if (met) return next();

    const known = Object.entries({ ...script.facts, ...request.facts });
    const about = (text: string) => known.filter(([topic]) => asksFor(topic, text));
    const tell = (facts: typeof known) => facts.map(([, fact]) => pickWording(fact));
    const identity = about(agentMessage).filter(([topic]) => topic === "identity");
    if (!place.identified && identity.length > 0 && (about(question).length > 0 || !refuses(agentMessage))) {
      place = { ...place, identified: true };
      return { content: tell([...new Map([...identity, ...about(question)])]).join(" ") };
    }

    const again = {
      content: [pickWording(AGAIN), pickWording(request.say), ...tell(Object.entries(request.facts ?? {}))].join(" "),
    };
    const wanted = Boolean(request.changes ?? request.withdrawn);
    const negative = (refuses(agentMessage) || offersTransfer(agentMessage)) && !(wanted && wantsGoAhead(agentMessage));
    const mayBeCaveat =
      negative && wanted && question.includes("?") && !closes(agentMessage) && !offersTransfer(agentMessage);
    if (mayBeCaveat) place = { ...place, caveats: place.caveats + 1 };
    const refused = negative && !(mayBeCaveat && place.caveats <= MAX_CAVEATS);
    // Like a person, the customer believes an agent that says the work is done, or that gives a figure.
    const settled =
      place.writes === 0 &&
      !asksToConfirm(agentMessage) &&
      (closes(agentMessage) || (request.answer && !question && /\d/.test(agentMessage)));
    if (refused || settled) {
      // The customer repeats a valid request once, so that one misread message does not end the conversation.
      const pushbacks = request.pushback ?? (request.changes && !claimsDone(agentMessage) ? [again.content] : []);
      const pushback = pushbacks[place.pushbacks];
      place = { ...place, pushbacks: place.pushbacks + 1 };
      const said = pushback
        ? { content: pushback }
        : next(offersTransfer(agentMessage) ? "No, there's no need to transfer me. " : "");
      return mayBeCaveat ? { ...said, unsure: true } : said;
    }

    if (asksToConfirm(agentMessage))
      return request.withdrawn ? next() : { content: [pickWording(YES), ...tell(about(question))].join(" ") };
    // A question such as "Which do you prefer?" names no topic, so the whole message is searched next.
    const facts =
      [question, agentMessage].map(about).find((found) => found.some(([topic]) => topic !== "identity")) ??
      about(question);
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
