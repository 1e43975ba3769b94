import { canonicalJson } from "../protocol/canonical-json.ts";
import { BUILT_IN } from "../protocol/dataset.ts";
import { sha256Hex } from "../protocol/digest.ts";

/** The fields that every data set has. Its scenario defines the rest of the content. */
export interface DatasetContent {
  scenario_id: string;
  edition: string;
  /** Present in a team's own domain. */
  domain?: { name: string };
  splits: Record<string, { id: string }[]>;
}

export interface StoredDataset<Content extends DatasetContent = DatasetContent> {
  id: string;
  content: Content;
}

/** Returns the canonical text to store, and the id that is derived from its hash. */
export function identify(content: DatasetContent): { id: string; text: string } {
  const text = canonicalJson(content);
  return { id: `ds_${sha256Hex(text).slice(0, 32)}`, text };
}

/** Gives a build's sample data its built-in id, which is derived from a hash of the content. */
export function asBuiltIn<Content extends DatasetContent>(content: Content): StoredDataset<Content> {
  return { id: `${BUILT_IN}-${identify(content).id.slice(3, 15)}`, content };
}

/** Returns `base` with these tasks added. A new task replaces any task of its split that has the same id. */
export function derive<Content extends DatasetContent>(base: Content, { splits }: Pick<Content, "splits">): Content {
  const merged = Object.entries(splits).map(([name, tasks]) => {
    const earlier = Object.hasOwn(base.splits, name) ? (base.splits[name] ?? []) : [];
    return [name, [...new Map([...earlier, ...tasks].map((task) => [task.id, task])).values()]];
  });
  return { ...base, splits: { ...base.splits, ...Object.fromEntries(merged) } };
}
