import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { findCredential } from "../../../core/protocol/credentials.ts";
import { findDatasetFault } from "../../../scenarios/tau/dataset-check.ts";
import type { Domain } from "../../../scenarios/tau/domain.ts";
import { DatasetContent } from "../../../scenarios/tau/wire.ts";
import { FileError, withFile } from "../file-error.ts";
import { readPlainText } from "../files.ts";
import { parsed } from "./tasks.ts";

/** A folder in a checkout. Names are matched in any letter case, and no symbolic link is followed. */
export class Folder {
  readonly path: string;
  readonly parent: Folder | undefined;
  readonly #entries: Map<string, Dirent>;

  private constructor(path: string, parent: Folder | undefined, entries: Dirent[]) {
    this.path = path;
    this.parent = parent;
    this.#entries = new Map(
      entries.sort((a, b) => (a.name < b.name ? -1 : 1)).map((entry) => [entry.name.toLowerCase(), entry]),
    );
  }

  static async open(path: string, parent?: Folder): Promise<Folder> {
    return new Folder(
      path,
      parent,
      await withFile(`read the folder ${path}`, () => readdir(path, { withFileTypes: true })),
    );
  }

  /** The folder's name is given in lower case, as are the entries in `names`. */
  get name(): string {
    return basename(this.path).toLowerCase();
  }

  get names(): string[] {
    return [...this.#entries.keys()];
  }

  get folderNames(): string[] {
    return this.names.filter((name) => this.#entries.get(name)?.isDirectory());
  }

  get linkNames(): string[] {
    return this.names.filter((name) => this.#entries.get(name)?.isSymbolicLink());
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  find(name: string): string | undefined {
    const entry = this.#entries.get(name);
    if (entry && !entry.isFile() && !entry.isDirectory())
      this.fail(`${entry.name} is a symbolic link or the like, which is never followed`);
    return entry && join(entry.parentPath, entry.name);
  }

  async inner(name: string): Promise<Folder | undefined> {
    const path = this.find(name);
    return path === undefined ? undefined : Folder.open(path, this);
  }

  /** Reads a file with its line endings normalised to \n, or returns undefined if there is no such file. */
  async text(name: string): Promise<string | undefined> {
    const file = this.find(name);
    return file && (await readPlainText(file));
  }

  /** Returns a path relative to the root of the checkout, for use in messages. */
  shown(path = this.path): string {
    return this.parent ? this.parent.shown(path) : relative(this.path, path) || path;
  }

  /** Words the warning that this folder is not read. */
  passedOver(why: string): string {
    return `Passed over ${this.shown()}: ${why}.`;
  }

  fail(why: string): never {
    throw new FileError(`Cannot use ${this.shown()}: ${why}.`);
  }

  /** Applies the checks that the lab makes on upload, so that an error can name this folder. */
  checked(domain: Domain, content: DatasetContent): DatasetContent {
    const valid = parsed(DatasetContent, content, this.shown());
    const fault = findDatasetFault(domain, valid) ?? findCredentialIn(valid);
    return fault ? this.fail(fault) : valid;
  }
}

/** Says where the content holds a credential. The lab would refuse the upload too, but could not say where. */
export function findCredentialIn({
  policy,
  tables,
  splits,
}: Pick<DatasetContent, "policy" | "tables" | "splits">): string | null {
  const places = [
    ["the policy", policy],
    ...Object.entries(tables).flatMap(([table, records]) =>
      records.map(([id, text]) => [`${table}, record ${id}`, text]),
    ),
    ...Object.entries(splits).flatMap(([split, tasks]) =>
      tasks.map((task) => [`split ${split}, task ${task.id}`, JSON.stringify(task)]),
    ),
  ];
  const [place, text = ""] = places.find(([, candidate = ""]) => findCredential(candidate)) ?? [];
  return place ? `${place} holds what looks like ${findCredential(text)}` : null;
}
