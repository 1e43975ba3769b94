/** Follows a cut reply's `more` to the end, and returns the whole reply. `call` makes one of the listed calls. */
export async function readWhole({ more = [], ...reply }, call) {
  const calls = [...more];
  for (const next of calls) {
    const { path, value, more = [] } = await call(next);
    const keys = path
      .split("/")
      .slice(1)
      .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    const last = keys.pop();
    const parent = keys.reduce((outer, key) => outer[key], reply);
    parent[last] =
      typeof value === "string" || Array.isArray(value) ? parent[last].concat(value) : { ...parent[last], ...value };
    calls.push(...more);
  }
  return reply;
}
