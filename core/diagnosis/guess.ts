const PREFACE = "A guess, on thin evidence: ";

/** Words a headline as a guess. */
export function asGuess(headline: string): string {
  return PREFACE + headline.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase());
}

/** Words a guess as a plain statement, once a person has agreed with it. Any other message is left as it is. */
export function asCertain(message: string): string {
  if (!message.startsWith(PREFACE)) return message;
  return message.slice(PREFACE.length).replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}
