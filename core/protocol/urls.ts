/** Parses an http or https URL. Returns null for any other text. */
export function parseHttpUrl(text: string): URL | null {
  const url = URL.canParse(text) ? new URL(text) : null;
  return url && ["http:", "https:"].includes(url.protocol) ? url : null;
}

/** Returns the origin of an http or https URL that has nothing more, or else null. */
export function parseOrigin(text: string): string | null {
  const url = parseHttpUrl(text);
  return url && url.href === `${url.origin}/` ? url.origin : null;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
