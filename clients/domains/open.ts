import { resolve } from "node:path";
import { sha256Hex } from "../../core/protocol/digest.ts";
import type { DomainIdentity } from "../../core/protocol/tool-calls.ts";
import { defaultPython } from "../agents/own/python.ts";
import { type Draft, readDomainFolder } from "../formats/domain-folder.ts";
import { type HostOptions, ToolHosts, type ToolSource } from "./hosts/pool.ts";
import { draftOfTau2 } from "./tau2.ts";

const TAU2_PREFIX = "tau2:";

export interface DomainOptions extends HostOptions {
  python?: string;
  warn(message: string): void;
}

/** A team's own domain, with its tools running. */
export interface OpenDomain extends AsyncDisposable {
  draft: Draft;
  identity: DomainIdentity;
  hosts: ToolHosts;
  /** Starts the tools once more, in processes that share nothing with `hosts`. */
  startAfresh(): Promise<ToolHosts>;
}

/** `source` is a folder, or tau2:NAME for a domain that is registered with τ²-bench. */
export async function openDomain(source: string, options: DomainOptions): Promise<OpenDomain> {
  const python = options.python ?? defaultPython();
  const inFolder = source.startsWith(TAU2_PREFIX) ? undefined : await readDomainFolder(source);
  const tools: ToolSource = inFolder
    ? toolsOfFolder(inFolder, python)
    : { kind: "tau2", name: source.slice(TAU2_PREFIX.length), python };
  const startAfresh = () => ToolHosts.start(tools, options);
  const hosts = await startAfresh();
  try {
    const draft = inFolder ?? draftOfTau2(source, hosts, options.warn);
    const records_sha256 = sha256Hex(JSON.stringify(draft.tables));
    const identity = { name: draft.name, tools_sha256: hosts.codeSha256, records_sha256 };
    return { draft, identity, hosts, startAfresh, [Symbol.asyncDispose]: () => hosts.stop() };
  } catch (error) {
    await hosts.stop();
    throw error;
  }
}

function toolsOfFolder({ files, tables }: Draft, python: string): ToolSource {
  const file = resolve(files.tools);
  return /\.py$/i.test(file) ? { kind: "python", file, python, tables } : { kind: "typescript", file, tables };
}
