import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { pMapIterable } from "p-map";
import { findCredential, MASK, maskCredentials } from "../../../core/protocol/credentials.ts";
import type { Report } from "../../../core/protocol/report.ts";
import {
  CONTENTS_ID,
  DATA_MARKER,
  MAX_RUNS_MB,
  type Omission,
  omissionSentences,
  type ReportFile,
  type ReportSubject,
} from "../../../core/protocol/report-file.ts";
import PACKAGE from "../../../package.json" with { type: "json" };
import type { Client } from "../../../sdk/client.ts";
import { fetchCodeTitles } from "../../../sdk/code-titles.ts";
import { ProtocolError } from "../../../sdk/errors.ts";
import { withFile } from "../../formats/file-error.ts";
import { EXPORTS_AT_ONCE } from "../export-runs.ts";
import { notice } from "../output.ts";

/** The lab refuses text that holds a key, but an agent or a note can quote one of these. */
const SIGN_IN_LINK = /\/local\/sign-in\/[0-9a-f]{16}[0-9a-f]*/g;

type Source = Pick<Client, "export" | "listRunFilters">;

/** Returns one page that shows the sets and their failed runs with no lab. web/report/ is the code that reads it. */
export async function htmlReport(client: Source, subject: ReportSubject): Promise<string> {
  const path = join(import.meta.dirname, "report.html");
  const template = await withFile(`read ${path}`, () => readFile(path, "utf8"));
  const { file, elements } = await packReport(client, subject, MAX_RUNS_MB * 1e6);
  for (const sentence of omissionSentences(file)) notice(sentence);
  const at = template.lastIndexOf(DATA_MARKER);
  return template.slice(0, at) + elements.join("\n") + template.slice(at + DATA_MARKER.length);
}

/** Packs the contents, and then each run apart, until the next would take the runs past `maxRunBytes`. */
export async function packReport(
  client: Source,
  subject: ReportSubject,
  maxRunBytes: number,
): Promise<{ file: ReportFile; elements: string[] }> {
  const file: ReportFile = {
    ...subject,
    // The commands on its pages need to know only that the lab has kept the text.
    sets: subject.sets.map(({ trial_set, report }) => ({
      trial_set: { ...trial_set, instructions: trial_set.instructions && "(kept by the lab)" },
      report,
    })),
    made_at: new Date().toISOString(),
    release: PACKAGE.version,
    code_titles: [...(await fetchCodeTitles(client, subject.sets))],
    run_ids: [],
    left_out: { too_large: [], unverified: [], holds_secret: [] },
  };
  const wanted = inTurns(subject.sets.map(({ report }) => runsToShow(report)));
  const runs: string[] = [];
  let [bytes, seen] = [0, 0];
  for await (const run of pMapIterable(wanted, (id) => packRun(client, id), { concurrency: EXPORTS_AT_ONCE })) {
    if ("omission" in run) file.left_out[run.omission].push(run.id);
    else {
      bytes += run.element.length;
      if (bytes > maxRunBytes) break;
      runs.push(run.element);
      file.run_ids.push(run.id);
    }
    seen++;
  }
  file.left_out.too_large = wanted.slice(seen);
  const contents = JSON.stringify(file, (_name, value: unknown) =>
    typeof value === "string" ? maskCredentials(value).replace(SIGN_IN_LINK, MASK) : value,
  );
  return { file, elements: [dataElement(CONTENTS_ID, contents), ...runs] };
}

/** The runs that failed or had a finding. Those that the report quotes come first, in case not all fit. */
function runsToShow({ fixes = [], causes, findings = [], policy, attacks, tasks }: Report): string[] {
  const failed = tasks.map(({ trials }) =>
    trials.flatMap(({ run_id, verdict, recorded_verdict }) =>
      run_id && (recorded_verdict ?? verdict) === "failed" ? run_id : [],
    ),
  );
  const groups = [...causes, ...findings, ...policy, ...(attacks ? [attacks] : [])].map(({ run_ids }) => run_ids);
  return [
    ...inTurns(fixes.map(({ examples }) => examples.map(({ run_id }) => run_id))),
    ...groups.flatMap((ids) => ids.slice(0, 1)),
    ...inTurns(failed),
    ...inTurns(groups),
  ];
}

/** The first of each list, then the second of each, and so on, with no id twice. */
function inTurns(lists: string[][]): string[] {
  const placed = lists.flatMap((list) => [...new Set(list)].map((id, turn) => ({ id, turn })));
  return [...new Set(placed.sort((a, b) => a.turn - b.turn).map(({ id }) => id))];
}

async function packRun(
  client: Source,
  id: string,
): Promise<{ id: string } & ({ element: string } | { omission: Omission })> {
  try {
    const json = JSON.stringify(await client.export(id));
    // Masking a secret would break the run's seal, so the run is left out whole.
    if (findCredential(json) || json.search(SIGN_IN_LINK) >= 0) return { id, omission: "holds_secret" };
    return { id, element: dataElement(id, json) };
  } catch (error) {
    if (error instanceof ProtocolError) return { id, omission: "unverified" };
    throw error;
  }
}

/** Base64 has no character that means anything in HTML, so no text in a run can end the element. */
function dataElement(id: string, json: string): string {
  return `<script type="application/gzip" id="${encodeURIComponent(id)}">${gzipSync(json).toString("base64")}</script>`;
}
