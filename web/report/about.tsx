import type { ReactNode } from "react";
import { omissionSentences, type ReportFile } from "../../core/protocol/report-file.ts";
import { counted } from "../../core/protocol/wording.ts";
import { Facts } from "../components/labels.tsx";

/** Says what the file holds, and how far it can be trusted. */
export function AboutCard({ file }: { file: ReportFile }): ReactNode {
  const leftOut = Object.values(file.left_out).flat();
  return (
    <section className="card stack about" aria-label="About this file">
      <h2>About this file</h2>
      <Facts
        rows={[
          [
            "It holds",
            `The figures for every trial, and the pages of ${counted(file.run_ids.length, "run")} that failed or had a finding. A square with an outline opens its run. TavernBench ${file.release} made it.`,
          ],
          [
            "Left out",
            leftOut.length > 0 && (
              <details>
                <summary>{omissionSentences(file).join(" ")}</summary>
                <code>{leftOut.join(" ")}</code>
              </details>
            ),
          ],
          [
            "Only in the lab",
            "The other runs, the forks, aligning two runs, and adding notes or labels. The commands shown here need that lab too.",
          ],
          ["Checked", "When you open a run, your browser hashes its trace and compares that with the run's seal."],
          [
            "Not checked",
            <>
              The figures, fixes, diagnoses and notes have no seal, and nothing is replayed. A seal is not a signature:
              whoever can edit this file can also replace a seal, or the code that checks it. For a check of your own,
              export a run and give it to <code>tavernbench verify</code>.
            </>,
          ],
        ]}
      />
    </section>
  );
}

export function Omissions({ file }: { file: ReportFile }): ReactNode {
  const sentences = omissionSentences(file);
  return sentences.length > 0 && <p className="card diagnosis unscored">{sentences.join(" ")}</p>;
}
