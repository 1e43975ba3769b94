import { canonicalJson } from "../protocol/canonical-json.ts";
import { BUILT_IN } from "../protocol/dataset.ts";
import { sha256Hex } from "../protocol/digest.ts";

/** What every data set has. The rest of its content is its scenario's business. */
export interface DatasetContent {
  scenario_id: string;
  edition: string;
  splits: Record<string, { id: string }[]>;
}

export interface StoredDataset<Content extends DatasetContent = DatasetContent> {
  id: string;
  content: Content;
}

/** The text that is stored, and the id that follows from it. */
export function identify(content: DatasetContent): { id: string; text: string } {
  const text = canonicalJson(content);
  return { id: `ds_${sha256Hex(text).slice(0, 32)}`, text };
}

/** A build's sample under its id, which also follows from its content. */
export function asBuiltIn<Content extends DatasetContent>(content: Content): StoredDataset<Content> {
  return { id: `${BUILT_IN}-${identify(content).id.slice(3, 15)}`, content };
}

/** `base` with these tasks added, each in place of any that has its id. */
export function derive<Content extends DatasetContent>(base: Content, { splits }: Pick<Content, "splits">): Content {
  const merged = Object.entries(splits).map(([name, tasks]) => {
    const earlier = Object.hasOwn(base.splits, name) ? (base.splits[name] ?? []) : [];
    return [name, [...new Map([...earlier, ...tasks].map((task) => [task.id, task])).values()]];
  });
  return { ...base, splits: { ...base.splits, ...Object.fromEntries(merged) } };
}
