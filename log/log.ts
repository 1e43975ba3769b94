type Fields = Record<string, string | number | boolean | undefined>;

/** Logs one JSON object on a line. A field may hold an id, a code or a number, but never a caller's text. */
export function log(event: string, fields: Fields): void {
  console.log(JSON.stringify({ event, ...fields }));
}

/**
 * Logs an error by its class, D1's own reason and its stack frames. The message is left out: drizzle's holds the bound
 * values, and a parser's holds a piece of its input.
 */
export function logError(event: string, error: unknown, context: Fields): void {
  const { name, message, stack = "" } = error instanceof Error ? error : new Error();
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/at .+/g);
  console.error(JSON.stringify({ event, ...context, error: name, reason: d1Reason(error), frames }));
}

/** Finds D1's message in an error or its causes. It is cut at the first quote, since what follows may be a value. */
export function d1Reason(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return error.message.startsWith("D1_") ? error.message.replace(/(?<!\s)\s*['"].*/s, "") : d1Reason(error.cause);
}
