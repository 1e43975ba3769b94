import { stat } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { findDomain } from "../../../scenarios/tau/builds.ts";
import type { DatasetContent } from "../../../scenarios/tau/wire.ts";
import { FileError } from "../file-error.ts";
import { readFirstEdition } from "./first-edition.ts";
import { Folder } from "./folder.ts";
import type { CheckoutOptions } from "./options.ts";
import { readSecondEdition } from "./second-edition.ts";
import { editionOfFolder, hasTaskFile } from "./task-files.ts";

const MAX_DEPTH = 6;
const MAX_FOLDERS = 5000;
const TASK_FILE_NAMES = "τ²-bench's tasks.json, or τ-bench's tasks_test.py or tasks_test.json";
/** The folders of a τ²-bench checkout in which it keeps partial copies of its domains. */
const UPSTREAM_COPIES = ["web", "tests", "src"];

/**
 * Reads and checks every domain in a checkout of either edition, or in any folder that is laid out like one. Each
 * domain's folder that it does not read is named in a warning.
 */
export async function readCheckout(root: string, options: CheckoutOptions): Promise<DatasetContent[]> {
  if ((await stat(root).catch(() => null))?.isFile()) {
    throw new FileError(
      `Cannot use ${root}: it is a file. Give the folder that has a domain's tasks, such as ${dirname(root)}. A results file goes to tavernbench import.`,
    );
  }
  const { warn } = options;
  const found = withoutCopies(await findDomainFolders(root, warn), warn);
  const contents = new Map<Folder, DatasetContent>();
  for (const folder of found) {
    const outer = [...contents.keys()].find(({ path }) => folder.path.startsWith(path + sep));
    if (outer) {
      warn(folder.passedOver(`it is inside the data set ${outer.shown()}. To add it, give its own path`));
    } else if (!hasTaskFile(folder)) {
      warn(folder.passedOver(`it has no task file. That would be ${TASK_FILE_NAMES}`));
    } else {
      const read = (await editionOfFolder(folder)) === "tau2-bench" ? readSecondEdition : readFirstEdition;
      const content = await read(folder, options);
      if (content) contents.set(folder, content);
    }
  }
  if (contents.size > 0) return [...contents.values()];
  throw new FileError(
    found.some(hasTaskFile)
      ? "Found no data set for retail, airline or telecom. Another domain is not added, but played with run --domain FOLDER or --domain tau2:NAME."
      : `Found no data set. No folder in it has ${TASK_FILE_NAMES}.`,
  );
}

/** Lists the folders that have tasks or look as if they should, each before those inside it. */
async function findDomainFolders(root: string, warn: CheckoutOptions["warn"]): Promise<Folder[]> {
  const queue = [{ folder: await Folder.open(resolve(root)), depth: 0 }];
  for (const { folder, depth } of queue) {
    for (const name of folder.linkNames.filter((name) => findDomain(name) || holdsDomains(folder))) {
      warn(`Passed over ${folder.shown(join(folder.path, name))}: it is a symbolic link, which is never followed.`);
    }
    for (const name of folder.folderNames.filter((name) => !/^\.|^node_modules$|^venv$/.test(name))) {
      const inner = depth < MAX_DEPTH && queue.length < MAX_FOLDERS && (await folder.inner(name));
      if (inner) queue.push({ folder: inner, depth: depth + 1 });
    }
  }
  if (queue.length === MAX_FOLDERS) warn(`Looked in only the first ${MAX_FOLDERS} folders. Give one nearer the data.`);
  return queue.map(({ folder }) => folder).filter((folder) => hasTaskFile(folder) || looksLikeDomain(folder));
}

function holdsDomains(folder: Folder | undefined): boolean {
  return folder?.name === "domains" || folder?.name === "envs";
}

/** It takes two signs, since many a folder has a policy.md or is named retail. */
function looksLikeDomain(folder: Folder): boolean {
  const signs = [
    ["policy.md", "main_policy.md", "wiki.md"].some((name) => folder.has(name)),
    ["db.json", "db.toml", "data", "users.json"].some((name) => folder.has(name)),
    findDomain(folder.name) !== undefined || holdsDomains(folder.parent),
  ];
  return signs.filter(Boolean).length >= 2;
}

/**
 * Of a τ²-bench checkout, keeps only the real data, which is in data/tau2/domains. The copies that upstream has for its
 * site and tests get no warning, since every checkout has them.
 */
function withoutCopies(found: Folder[], warn: CheckoutOptions["warn"]): Folder[] {
  const checkoutOf = ({ path }: Folder) => /^(.*[\\/])data[\\/]tau2[\\/]domains[\\/][^\\/]+$/i.exec(path)?.[1];
  const checkouts = found.filter(hasTaskFile).flatMap((folder) => checkoutOf(folder) ?? []);
  return found.filter((folder) => {
    const isIn = (prefix: string) => (folder.path + sep).startsWith(prefix);
    const checkout = checkouts.find(isIn);
    if (checkout === undefined || checkoutOf(folder) || isIn(join(checkout, "data/tau2/domains") + sep)) return true;
    if (!UPSTREAM_COPIES.some((name) => isIn(checkout + name + sep)))
      warn(folder.passedOver("it is outside the checkout's data/tau2/domains. To add it, give its own path"));
    return false;
  });
}
