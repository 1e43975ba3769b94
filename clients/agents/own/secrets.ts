import { maskCredentials } from "../../../protocol/credentials.ts";

// Some providers' keys have no shape, so they are known by the name of the variable or the flag that holds them.

const NAME = /(?:^|[_-])(?:api)?(?:key|token|secret|password|passwd|credentials?)$/i;
const NAMED_VALUE = /(?<![\w-])(?:([\w-]+)=|(-[\w-]+)\s+(?!-))("[^"]*"|'[^']*'|\S+)/g;

export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value && NAME.test(name) ? value.trim() : []));
}

/** Such as the values in `MY_KEY=... agent --api-key ...`. */
export function secretsInCommand(command: string): string[] {
  return [...command.matchAll(NAMED_VALUE)].flatMap(([, variable, flag, value = ""]) =>
    NAME.test(variable ?? flag ?? "") ? value.replace(/^(["'])(.*)\1$/s, "$2") : [],
  );
}

/** A command as it may be recorded. */
export function withoutSecrets(command: string, env: NodeJS.ProcessEnv): string {
  const cleared = command.replace(NAMED_VALUE, (whole, variable?: string, flag?: string, value = "") =>
    NAME.test(variable ?? flag ?? "") ? `${whole.slice(0, -value.length)}…` : whole,
  );
  return maskCredentials(cleared, secretsIn(env));
}
