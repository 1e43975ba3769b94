const PREFACE = "A guess, on thin evidence: ";

/** Words a headline as a guess. */
export function asGuess(headline: string): string {
  return PREFACE + headline.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase());
}

/** Takes the preface off a guess, where a person has agreed with it or its confidence is shown beside it. */
export function withoutPreface(message: string): string {
  if (!message.startsWith(PREFACE)) return message;
  return message.slice(PREFACE.length).replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}
