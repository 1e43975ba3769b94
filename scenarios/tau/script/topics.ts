/** The words by which an agent asks for each topic. A topic that is not here is asked for by its own name. */
const TOPICS: Record<string, RegExp> = {
  identity:
    /\b(?:e-?mail|name|zip|post(?:al )?code|verif\w+|authenticat\w+|identi\w+|who\b|account|profile|username|(?:user|customer|member\w*) ?(?:id|number))/i,
  order: /\b(?:orders?|purchases?|receipt)\b/i,
  reservation: /\b(?:reservations?|bookings?|trips?|itinerar\w+|flight|confirmation (?:code|number)|locator)\b/i,
  reason:
    /\b(?:reason|why|how come|in error|your mind|grounds|what made|what led|prompt\w*|behind|by mistake|no longer need\w*)\b/i,
  payment: /\b(?:pay\w*|refund\w*|card|money|funds|charge\w*|credit\w*|certificate)\b/i,
  address: /(?<!e-?mail )\b(?:address|street|where|ship\w*|deliver\w*)\b/i,
  items: /\b(?:items?|products?|colou?r|size|variant|option|model)s?\b/i,
  flights: /\b(?:flights?|dates?|day|when|time|origin|destination|airport|one.way|round.trip|options?)\b/i,
  cabin: /\b(?:cabin|class)\b/i,
  bags: /\b(?:bags?|baggage|luggage|suitcases?)\b/i,
  insurance: /\binsur\w+/i,
  passengers: /\b(?:passengers?|travell?(?:ers?|ing)|birth|dob)\b/i,
};

export function asksFor(topic: string, question: string): boolean {
  const pattern = Object.hasOwn(TOPICS, topic) ? TOPICS[topic] : undefined;
  return pattern ? pattern.test(question) : question.toLowerCase().includes(topic.replaceAll("_", " "));
}
