import { airline } from "../../scenarios/tau/airline/index.ts";
import { retail } from "../../scenarios/tau/retail/index.ts";
import { scriptedTurn } from "../../scenarios/tau/script/customer.ts";

// For each thing that an agent can mean: a built-in task in which it comes up, and what a customer who follows says.
const INTENTS = {
  ask_identity: [retail, 0, /mia\.li\.3818@example\.com/],
  ask_user_id: [airline, 0, /ines_carvalho_4102/],
  ask_order: [retail, 1, /#W3050168/],
  ask_reservation: [airline, 0, /reservation is QK4T7A/],
  ask_reason: [retail, 0, /by mistake\./],
  ask_payment: [retail, 1, /To my gift card/],
  ask_address: [retail, 3, /19 Birch Close/],
  confirm: [retail, 0, /^Yes/],
  refuse: [retail, 7, /tracking number/],
};
const say = (content) => ({ actor: "agent", request: { action: "respond", content }, response: { ok: true } });

/** The messages that the scripted customer answers wrongly, and whether it knew that it had not followed. */
export function misheard(phrasings) {
  return Object.entries(phrasings).flatMap(([intent, messages]) => {
    const [domain, task, right] = INTENTS[intent];
    const { script } = domain.sample().splits.test[task];
    const before = /identity|user_id/.test(intent) ? [] : [say("What is your email or user id?")];
    return messages.flatMap((message) => {
      const { content, unsure = false } = scriptedTurn(script, domain.tools, [...before, say(message)], 0);
      return right.test(content) && !content.startsWith("As I said") ? [] : { intent, message, content, unsure };
    });
  });
}
