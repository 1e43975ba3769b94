import { resolve, sep } from "node:path";
import type { DatasetContent } from "../../../scenarios/tau/wire.ts";
import { FileError } from "../file-error.ts";
import { readFirstEdition, TASK_FILE } from "./first-edition.ts";
import { Folder } from "./folder.ts";
import type { CheckoutOptions } from "./options.ts";
import { readSecondEdition } from "./second-edition.ts";

const MAX_DEPTH = 6;
const MAX_FOLDERS = 5000;

/** Reads and checks every domain in a checkout of either edition, or in any folder that is laid out like one. */
export async function readCheckout(root: string, options: CheckoutOptions): Promise<DatasetContent[]> {
  const found = withoutCopies(await findDomainFolders(root));
  if (found.length === 0) {
    throw new FileError(
      "Found no data set. No folder in it has τ-bench's tasks_test.py or tasks_test.json, or τ²-bench's tasks.json.",
    );
  }
  const contents: DatasetContent[] = [];
  for (const folder of found) {
    const content = isSecondEdition(folder)
      ? await readSecondEdition(folder, options)
      : await readFirstEdition(folder, options);
    if (content) contents.push(content);
  }
  if (contents.length === 0)
    throw new FileError(
      "Found no data set for retail, airline or telecom. Other domains, banking among them, are out of scope.",
    );
  return contents;
}

async function findDomainFolders(root: string): Promise<Folder[]> {
  const found: Folder[] = [];
  const queue = [{ folder: await Folder.open(resolve(root)), depth: 0 }];
  for (const { folder, depth } of queue) {
    if (isSecondEdition(folder) || folder.names.some((name) => TASK_FILE.test(name))) {
      found.push(folder);
      continue;
    }
    for (const name of folder.folderNames.filter((name) => !/^\.|^node_modules$|^venv$/.test(name))) {
      const inner = depth < MAX_DEPTH && queue.length < MAX_FOLDERS && (await folder.inner(name));
      if (inner) queue.push({ folder: inner, depth: depth + 1 });
    }
  }
  return found;
}

function isSecondEdition(folder: Folder): boolean {
  return folder.has("tasks.json") || folder.has("split_tasks.json");
}

/** Drops the partial copies that τ²-bench keeps for its site and tests. Its real data is in data/tau2/domains. */
function withoutCopies(found: Folder[]): Folder[] {
  const checkoutOf = ({ path }: Folder) => /^(.*[\\/])data[\\/]tau2[\\/]domains[\\/][^\\/]+$/i.exec(path)?.[1];
  const checkouts = found.flatMap((folder) => checkoutOf(folder) ?? []);
  return found.filter(
    (folder) => checkoutOf(folder) || !checkouts.some((checkout) => (folder.path + sep).startsWith(checkout)),
  );
}
