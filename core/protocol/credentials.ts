import { randomHex } from "./digest.ts";

/** A run's token has this shape too, so every client takes one in place of a key. */
export const API_KEY_PATTERN = /^tb_[0-9a-f]{32}$/;

export function newApiKey(): string {
  return `tb_${randomHex(16)}`;
}

/**
 * These match the formats of credentials rather than words, so prose about a password, an ordinary id and a hash all
 * pass. Each pattern starts with a literal and bounds its look-ahead, so a scan is linear in the text.
 */
const SHAPES: ReadonlyArray<readonly [kind: string, pattern: RegExp]> = [
  ["a TavernBench key", /tb_[0-9a-f]{32}/],
  [
    "an OpenAI or Anthropic key",
    /(?<![a-zA-Z0-9])sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{16}|[\w-]{0,24}[a-zA-Z0-9]{20})/,
  ],
  ["a Google key", /(?<![a-zA-Z0-9])(?:AIza[\w-]{30}|ya29\.[\w-]{20})/],
  ["an AWS key", /(?<![a-zA-Z0-9])A[KS]IA[A-Z0-9]{16}(?![a-zA-Z0-9])/],
  ["a GitHub or GitLab token", /(?<![a-zA-Z0-9])(?:gh[pousr]_[a-zA-Z0-9]{30}|github_pat_\w{22}|glpat-[\w-]{20})/],
  ["a Slack token", /(?<![a-zA-Z0-9])xox[abeprs]-\d[a-zA-Z0-9-]{9}/],
  ["a Stripe key", /(?<![a-zA-Z0-9])[sr]k_(?:live|test)_[a-zA-Z0-9]{16}/],
  ["a provider's token", /(?<![a-zA-Z0-9])(?:hf_|gsk_|xai-|pplx-|r8_|npm_|esecret_)[a-zA-Z0-9]{26}/],
  ["a JSON Web Token", /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\./],
  ["a private key", /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY/],
  ["a password in a URL", /:\/\/[^\s:/?#@"]{0,256}:(?!\d{2,5}[,;)])[^\s/?#@"]{1,256}@[\w[]/],
  // A token has a digit, a capital in mid-word or a great length. "The bearer responsibilities" has none.
  [
    "a bearer token",
    /\b(?:[Bb]earer|BEARER)[ \t]{1,8}(?:(?=[\w.~+/-]{0,64}(?:\d|[a-z][A-Z]))[\w.~+/-]{16}|[a-zA-Z_]{24})/,
  ],
  [
    "an Authorization header",
    /\b[Aa]uthorization["']?: ?["']?(?:Bearer|Basic) (?=[\w.~+/-]{0,64}(?:[\d=]|[a-z][A-Z]))[\w.~+/=-]{12}/,
  ],
];

export const MASK = "[credential removed]";
/**
 * A shorter secret is taken to be a placeholder, such as "EMPTY". It is not masked, since it may be an ordinary word.
 */
const MIN_SECRET_CHARS = 8;
const ANY_SHAPE = new RegExp(SHAPES.map(([, pattern]) => pattern.source).join("|"));
const WHOLE_CREDENTIAL = new RegExp(`(?:${ANY_SHAPE.source})[\\w~+/=-]*(?:\\.[\\w~+/=-]+)*`, "g");
/** A key's block ends at its END line. One that has been cut short ends with its last line of base64. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY[A-Z ]{0,6}-{0,5}(?:(?:[^-]|-(?!--)){0,16000}-----END [A-Z0-9 ]{0,42}-{0,5}|(?:(?:\s|\\[rn]){1,8}[A-Za-z0-9+/=]{16,}){0,250})/g;

/** What kind of credential `text` seems to hold, in words fit for a message, or null. */
export function findCredential(text: string): string | null {
  // A backslash may start an escape, or may be a Windows path's own, as in keys\tb_..., so both readings are scanned.
  const plain = text.includes("\\") ? `${withoutEscapes(text)} ${text.replace(/\\+/g, " ")}` : text;
  if (!ANY_SHAPE.test(plain)) return null;
  return SHAPES.find(([, pattern]) => pattern.test(plain))?.[0] ?? null;
}

/**
 * Masks the credentials in text that must be sent regardless, and leaves the rest as it is. `known` secrets are masked
 * whatever their format.
 */
export function maskCredentials(text: string, known: readonly string[] = []): string {
  const rest = withoutKnown(text, known);
  if (!findCredential(JSON.stringify(rest))) return rest;
  const masked = rest
    .replace(PRIVATE_KEY, MASK)
    .replace(WHOLE_CREDENTIAL, MASK)
    // What is left was hidden by escapes, so its exact extent is not known.
    .replace(/[^\s"]+/g, (word) => (findCredential(word) ? `${MASK}${word.endsWith("\\") ? "\\" : ""}` : word));
  return findCredential(JSON.stringify(masked)) ? MASK : masked;
}

export function withoutKnown(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

/** Undoes JSON escapes at any depth of quoting, so that raw JSON, and JSON inside its strings, can be scanned. */
function withoutEscapes(text: string): string {
  return text.replace(/\\+(?:u([0-9a-fA-F]{4})|([bfnrt]))?/g, (_match, hex?: string, letter?: string) => {
    if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
    return letter ? " " : "";
  });
}
