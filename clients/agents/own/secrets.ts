// Some providers' keys have no recognisable format, so they are found by the variable or flag name before them.

const SECRET_NAME = /key|token|secret|passw|credential/i;
const NAMED_VALUE = new RegExp(
  `\\b(?=\\w*(?:${SECRET_NAME.source}))\\w+["']?(?:\\s*[=:]\\s*|\\s+)("[^"]*"|'[^']*'|[^\\s"'&]+)`,
  "gi",
);
export const SCRIPT = /^[\w./-]+\.(?:py|[cm]?[jt]s|sh|rb|jar|go)$/;

export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value && SECRET_NAME.test(name) ? value.trim() : []));
}

/** Returns the values that follow a secret-like name, such as the two in `MY_KEY=... agent --api-key ...`. */
export function secretsInCommand(command: string): string[] {
  return [...command.matchAll(NAMED_VALUE)].map(([, value = ""]) => value.replace(/^(["'])(.*)\1$/s, "$2"));
}

/** Whether a command is no more than a program and its scripts. Any other word could be a key. */
export function isPlain(command: string): boolean {
  const [program = "", ...rest] = command.trim().split(/\s+/);
  return /^[\w./-]+$/.test(program) && rest.every((word) => SCRIPT.test(word));
}
