/**
 * Logs an error by its class, D1's own reason and its stack frames. The message is left out: drizzle's holds the bound
 * values, and a parser's holds a piece of its input.
 */
export function logError(event: string, error: unknown, context: Record<string, string>): void {
  const { name, message, stack = "" } = error instanceof Error ? error : new Error();
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/at .+/g);
  console.error(JSON.stringify({ event, ...context, error: name, reason: d1Reason(error), frames }));
}

export function d1Reason(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return error.message.startsWith("D1_") ? error.message : d1Reason(error.cause);
}
