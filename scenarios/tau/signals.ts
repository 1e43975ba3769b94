// The fixed texts by which a conversation opens and ends.

/** A customer ends the conversation by writing this. */
export const STOP = "###STOP###";

export const TRANSFERRED = "###TRANSFER###";

const OUT_OF_SCOPE = "###OUT-OF-SCOPE###";

/** Whether a customer's message ends a second-edition conversation. The first edition recognizes only `STOP`. */
export function endsConversation(message: string): boolean {
  return [STOP, TRANSFERRED, OUT_OF_SCOPE].some((token) => message.includes(token));
}

/** What the agent has said before action 1, in the second edition. */
export const GREETING = "Hi! How can I help you today?";
