// The closing quote is optional so that a string with no end is scanned once, and not again from each escaped quote.
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\],:]/g;

/**
 * The members of a valid JSON object, each value as the very text that it has there. Parsing it would lose what a
 * grader can see: the order of numeric keys, and whether a number is 10 or 10.0.
 */
export function rawMembers(json: string): Map<string, string> {
  const members = new Map<string, string>();
  let [depth, key, valueStart] = [0, '""', -1];
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (depth === 1 && valueStart < 0 && token.startsWith('"')) key = token;
    if (depth === 1 && token === ":") valueStart = index + 1;
    if (depth === 1 && valueStart >= 0 && (token === "," || token === "}")) {
      members.set(JSON.parse(key), json.slice(valueStart, index).trim());
      valueStart = -1;
    }
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
  }
  return members;
}

export function withoutMember(json: string, name: string): string {
  const members = rawMembers(json);
  return members.delete(name) ? joined(members) : json;
}

export function withMember(json: string, name: string, value: unknown): string {
  return joined(rawMembers(json).set(name, JSON.stringify(value)));
}

function joined(members: Map<string, string>): string {
  return `{${[...members].map(([key, value]) => `${JSON.stringify(key)}:${value}`).join(",")}}`;
}
