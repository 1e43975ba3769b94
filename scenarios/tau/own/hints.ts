import { sentencesOf } from "../../../core/diagnosis/speech.ts";
import { parseJsonObject } from "../../../core/protocol/parse-json.ts";
import type { ToolSpec } from "../../../core/protocol/tool-calls.ts";
import type { DatasetContent } from "../wire.ts";

// A built-in domain gives the diagnosis hints by hand. These work them out from a team's names and data.

/** Verbs that say nothing of what a tool is about, and other filler. */
const VAGUE = new Set("a add an by change create do edit for make modify new of set the to update".split(" "));
const MAX_STEM_CHARS = 6;

/** Matches how a conversation speaks of a tool: by its verb, as for freeze_card, or else by its nouns, as for update_address. */
export function topicOf(toolName: string): RegExp {
  const words = (toolName.match(/[A-Z]?[a-z]+|[A-Z]+/g) ?? []).map((word) => word.toLowerCase());
  const telling = words.filter((word) => !VAGUE.has(word));
  const stems = (telling[0] === words[0] ? telling.slice(0, 1) : telling).map((word) =>
    word.replace(/(?<=...)[esy]$/, "").slice(0, MAX_STEM_CHARS),
  );
  // slow-regex-ok: it is a few short literals
  return new RegExp(`\\b(?:${stems.join("|")})`, "i");
}

const ASKS_FOR_CONSENT = /\b(?:confirm|consent|explicit(?:ly)? (?:yes|agree|approv)|a (?:clear )?yes\b)/i;
const OF_EVERY_CHANGE =
  /\b(?:any|every|each|all) (?:\w{1,20} )?(?:change|update|write|action)|\b(?:change|update|write)s? anything/i;

/** Whether the policy, or the tool's own description, has the agent get a yes first. */
export function needsConsent({ name, description }: ToolSpec, policy: string): boolean {
  const topic = topicOf(name);
  const isAboutIt = (sentence: string) => OF_EVERY_CHANGE.test(sentence) || topic.test(sentence);
  const demands = (sentence: string) =>
    ASKS_FOR_CONSENT.test(sentence) && !/\b(?:no|not|without)\b[^.]{0,30}\bconfirm|needs? no\b/i.test(sentence);
  return sentencesOf(description).some(demands) || sentencesOf(policy).some((one) => demands(one) && isAboutIt(one));
}

/**
 * Maps each argument that names a record to its table: by the values that the tasks give it, or else by its name, as
 * card_id names cards. Those that name a customer come last, since a call is about the other record if it has one.
 */
export function referencesIn({ domain, tables, splits }: DatasetContent): Record<string, string> {
  const tasks = Object.values(splits).flat();
  const given = tasks.flatMap(({ actions }) =>
    actions.flatMap((action) => Object.entries(parseJsonObject(action.arguments) ?? {})),
  );
  const tableOfId = new Map<unknown, string | undefined>(given.map(([, value]) => [value, undefined]));
  for (const [table, records] of Object.entries(tables))
    for (const [id] of records) if (tableOfId.has(id)) tableOfId.set(id, table);

  const byName = (parameter: string) =>
    Object.keys(tables).find((table) => [`${table}_id`, `${table.replace(/s$/, "")}_id`].includes(parameter));
  const byValue = new Map(
    given.flatMap(([name, value]) => (tableOfId.get(value) ? [[name, tableOfId.get(value)]] : [])),
  );
  const customers = new Set<unknown>(tasks.map(({ user_id }) => user_id));
  const namesCustomer = new Set(given.filter(([, value]) => customers.has(value)).map(([name]) => name));
  // A stored schema has its properties sorted, and only `required` keeps the order of the signature.
  const parameters = new Set(
    domain?.tools.flatMap(({ parameters: { required, properties } }) => [
      ...(Array.isArray(required) ? required.map(String) : []),
      ...Object.keys(Object(properties)),
    ]),
  );
  return Object.fromEntries(
    [...parameters]
      .sort((a, b) => Number(namesCustomer.has(a)) - Number(namesCustomer.has(b)))
      .flatMap((name) => {
        const table = byName(name) ?? byValue.get(name);
        return table ? [[name, table]] : [];
      }),
  );
}
