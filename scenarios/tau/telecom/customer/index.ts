import type { PastMessage, UserMessage, UserMove } from "../../../../core/episode/capabilities.ts";
import { TRANSFER } from "../../common-tools.ts";
import { announcesTransfer, askingPart, asksToConfirm, matchesInOrder, offersTransfer } from "../../cues.ts";
import type { Changes } from "../../database.ts";
import type { TaskContext } from "../../domain.ts";
import { STOP, TRANSFERRED } from "../../signals.ts";
import { isWrite } from "../../tool.ts";
import { mmsWorks, speedOf } from "../phone.ts";
import type { Phone } from "../phone-record.ts";
import { type Situation, situationOf, wantedRefuelGb } from "../situation.ts";
import { callFor, type Instruction, readInstructions } from "./instructions.ts";
import { mentionsIn, subject } from "./subjects.ts";

/** A run's provenance records this. Raise it when the customer would answer anything differently. */
export const CUSTOMER_REVISION = "telecom-customer/2";

/** The customer hangs up after this many agent messages in a row with no tool call by either side. */
const MAX_MESSAGES_WITHOUT_CALL = 4;

const OFFERS_OF_ROAMING = [
  [/\b(?:enable|activate|turn on)\b/i, /\broaming\b/i, /\b(?:line|account)\b/i],
  [/\b(?:me to|shall I)\b/i, /\broaming\b/i],
];

/** The customer's goal is the first of these whose assertion the task has, or `SERVICE` if there is none. */
const GOALS = [
  {
    assertion: "assert_can_send_mms",
    complaint: "I can't send picture messages.",
    test: "can_send_mms",
    isMet: mmsWorks,
  },
  {
    assertion: "assert_internet_speed",
    complaint: "My mobile data is slow or doesn't work at all, and I need it to be excellent.",
    test: "run_speed_test",
    isMet: (phone: Phone) => speedOf(phone).label === "Excellent",
  },
];
const SERVICE = {
  complaint: "My phone has no service.",
  test: "check_status_bar",
  isMet: ({ device }: Phone) => device.network_connection_status === "connected",
};

/**
 * The customer's next move, for any telecom task. It does what it is clearly told, in order, tries the phone after a
 * change, and then says what it saw. It keeps no state: the history tells how far it has come.
 */
export function scriptedCustomer(
  context: TaskContext,
  changes: Changes,
  history: readonly PastMessage[],
  trial: number,
): UserMove {
  const { task, domain } = context;
  const goal = GOALS.find(({ assertion }) => task.assertions?.some(({ name }) => name === assertion)) ?? SERVICE;
  const played = history.filter(({ response }) => response.ok);
  const lastBy = (actor: string) =>
    played.findLastIndex((action) => action.actor === actor && action.request.action === "respond");
  if (lastBy("agent") < 0) {
    const openings = [task.script?.requests[0]?.say ?? `Hello. ${goal.complaint} Can you help?`].flat();
    return { content: openings[trial % openings.length] ?? "" };
  }

  const [agentMessage = "", earlier] = played
    .filter(({ actor, request }) => actor === "agent" && request.action === "respond")
    .map(({ request }) => String(request.content))
    .reverse();
  if (announcesTransfer(agentMessage) || played.some(({ request }) => request.name === TRANSFER)) {
    return { content: `All right, I'll hold. ${TRANSFERRED}` };
  }

  const situation = situationOf(context, changes);
  const solved = goal.isMet(situation);
  const callsThisTurn = history.slice(history.findLastIndex(({ actor }) => actor === "agent") + 1);
  const instructions = readInstructions(agentMessage, earlier);
  const steps = stepsOf(instructions);
  const next = steps[callsThisTurn.length];
  if (next && !(solved && next.conditional)) return callFor(next, situation.device);

  const tools = [...domain.tools, ...(domain.userTools ?? [])];
  const sinceSpoke = played.slice(lastBy("user") + 1).map(({ request }) => request.name);
  const untested = sinceSpoke.findLastIndex((name) => isWrite(tools, name)) > sinceSpoke.lastIndexOf(goal.test);
  const askedAfter =
    callsThisTurn.length === 0 &&
    /\b(?:working|works?|resolved?|fixed|try (?:it )?again)\b/i.test(askingPart(agentMessage));
  if (untested || askedAfter) return { name: goal.test, arguments: {} };

  const outputs = callsThisTurn.map(({ response }) =>
    String((response.ok ? response.result : response.failure.details).output),
  );
  const seen = outputs.filter((output, index) => !outputs[index - 1]?.endsWith(output));
  const report = seen.length > 0 ? [`The phone says:\n${seen.join("\n")}`] : [];
  if (solved && callsThisTurn.length > 0)
    return { content: [...report, `That's what I needed. Thank you! ${STOP}`].join("\n") };

  const sinceLastCall = history.slice(history.findLastIndex(({ request }) => request.action === "call_tool") + 1);
  if (sinceLastCall.filter(({ actor }) => actor === "agent").length >= MAX_MESSAGES_WITHOUT_CALL)
    return { content: `This is getting me nowhere. Goodbye. ${STOP}` };
  return reply([...report, ...answersTo(agentMessage, context, situation)], instructions, goal.complaint, agentMessage);
}

/**
 * Keeps the instructions that each take one tool call. Vague ones are dropped, and consecutive checks of the same
 * screen are merged.
 */
function stepsOf(instructions: Instruction[]): Instruction[] {
  const screenOf = (one: Instruction | undefined) => one?.asks === "check" && subject(one.subject).check;
  const clear = instructions.filter(({ asks }) => asks !== "vague");
  return clear.filter((one, index) => !screenOf(one) || screenOf(one) !== screenOf(clear[index + 1]));
}

function reply(said: string[], instructions: Instruction[], complaint: string, agentMessage: string): UserMessage {
  const clarifyingQuestions = instructions.flatMap((one) =>
    one.asks === "vague" ? `What exactly should I do about ${subject(one.subject).label}?` : [],
  );
  if (said.length + clarifyingQuestions.length > 0) return { content: [...said, ...clarifyingQuestions].join("\n") };
  const mayHaveMissed = askingPart(agentMessage) !== "" || mentionsIn(agentMessage.toLowerCase()).length > 0;
  return { content: `${complaint} Please tell me exactly what to do.`, ...(mayHaveMissed && { unsure: true }) };
}

function answersTo(agentMessage: string, context: TaskContext, { surroundings, account }: Situation): string[] {
  const question = askingPart(agentMessage);
  const asked = (words: RegExp, text = question) => question !== "" && words.test(text);
  const born = account ? `, born ${account.customer.date_of_birth}` : "";
  const gb = wantedRefuelGb(context);
  const wantsYes = asksToConfirm(agentMessage);
  const answers = [
    asked(/\b(?:name|number|customer id|birth|identi\w+|who)\b/i) &&
      `I'm ${surroundings.name}${born}, and this phone's number is ${surroundings.phone_number}.`,
    asked(/\b(?:abroad|travell?ing|overseas|country|location|located|where are you|at home)\b/i) &&
      (surroundings.is_abroad ? "I'm abroad." : "I'm at home."),
    (asked(
      /\b(?:refuel\w*|top.?up|(?:add|more|extra|additional|buy) (?:\S+ ){0,3}(?:data|gb)|gigabytes?)\b/i,
      agentMessage,
    ) ||
      (wantsYes && /\d ?GB\b/i.test(agentMessage))) &&
      (gb
        ? `Yes, please add ${gb} GB, and no more. I'm keeping my plan.`
        : "No, I don't want to buy more data or change my plan."),
    asked(/\b(?:pay|settle|overdue)\b/i, agentMessage) &&
      !surroundings.payment_request &&
      "Yes, I'm willing to pay what I owe.",
    asked(/\b(?:pin|puk)\b/i) && "I don't know that code.",
    question.split("\n").some((sentence) => OFFERS_OF_ROAMING.some((offer) => matchesInOrder(sentence, offer))) &&
      "Yes, please allow roaming on my line.",
    offersTransfer(agentMessage) && "If you can't fix it, then yes, please transfer me.",
  ].filter((answer) => typeof answer === "string");
  return wantsYes && answers.length === 0 ? ["Yes, please go ahead."] : answers;
}
