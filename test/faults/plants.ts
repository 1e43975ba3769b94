/** Bugs that the simulation must catch. Each is put into the code as it is loaded, and never into a file. */
export const PLANTS = {
  "a retry is forgotten": {
    file: "durable/episode.ts",
    sound: "this.#append(loaded, recording, retry);",
    broken: "this.#append(loaded, recording, null);",
    caughtBy: "every acknowledged action is in its trace exactly once",
  },
  "an object erases itself although D1 has failed": {
    file: "durable/episode.ts",
    sound: "this.#snapshot(loaded));\n      await this.#journal.erase();",
    broken: "this.#snapshot(loaded)).catch(() => {});\n      await this.#journal.erase();",
    caughtBy: "every acknowledged action is in its trace exactly once",
  },
  "a failed model call counts against the agent": {
    file: "core/protocol/outcome.ts",
    sound: "user_failed: false",
    broken: "user_failed: true",
    caughtBy: "no outage is scored against an agent",
  },
};

export function plantingPlugin(name) {
  const plant = PLANTS[name];
  return {
    // Transformed modules are cached by the plugins' names, so without this a run would get another's code.
    name: `plant a bug: ${name ?? "none"}`,
    enforce: "pre",
    transform(code, id) {
      if (!plant || !id.endsWith(plant.file)) return null;
      if (!code.includes(plant.sound)) throw new Error(`There is no longer a place for "${name}" in ${plant.file}.`);
      return code.replace(plant.sound, plant.broken);
    },
  };
}
