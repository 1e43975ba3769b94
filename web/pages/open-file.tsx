import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { useLocation } from "wouter";
import { decodeJson, decodeText, MAX_FILE_MIB, UnreadableText } from "../../core/protocol/decode-text.ts";
import { Evidence } from "../../core/protocol/evidence.ts";
import { isJsonObject } from "../../core/protocol/json.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import { EvidenceExport } from "../../sdk/wire.ts";
import { PageTitle } from "../components/labels.tsx";
import { ErrorNote, Loading } from "../components/loaded.tsx";
import { openingAction, RunReview } from "../run/review.tsx";
import { type CheckedEvidence, checkSeal } from "../run/seal.tsx";

const pathTo = (sequence: number) => `/open/actions/${sequence}`;

/**
 * Shows an exported run. The file is read in the browser, and is never uploaded. `/open` always asks for a file, and an
 * open file's URL always names an action, so a link to `/open` closes the file.
 */
export function OpenFilePage({ action }: { action: number | null }): ReactNode {
  const [, navigate] = useLocation();
  const [file, setFile] = useState<CheckedEvidence | null>(null);
  const opened = useMutation({
    mutationFn: readExport,
    onSuccess: (checked) => {
      setFile(checked);
      navigate(pathTo(openingAction(checked)), { replace: action !== null });
    },
  });
  // Without this, Back would show the next file at an action that was chosen in this one.
  useEffect(() => {
    if (action === null) setFile(null);
  }, [action]);
  if (file && action !== null) {
    return (
      <RunReview {...file} action={action} pathTo={pathTo} standsAlone>
        <button type="button" onClick={() => navigate("/open")}>
          Open another
        </button>
      </RunReview>
    );
  }

  return (
    <section className="card narrow stack">
      <PageTitle>Open a file</PageTitle>
      <h1>Open an exported run</h1>
      <p>Your browser reads the file and checks its seal. It needs no account, and nothing is uploaded.</p>
      <label className="drop">
        Choose a file, or drop one here
        <input
          type="file"
          onChange={({ target }) => {
            const [chosen] = target.files ?? [];
            if (chosen) opened.mutate(chosen);
            // Browsers fire no change event for the same file twice, so the input is cleared to allow a second try.
            target.value = "";
          }}
        />
      </label>
      {opened.isPending && <Loading />}
      <ErrorNote error={opened.error} />
    </section>
  );
}

async function readExport(file: File): Promise<CheckedEvidence> {
  try {
    if (file.size > MAX_FILE_MIB * 2 ** 20) throw new UnreadableText(`it is over ${MAX_FILE_MIB} MiB`);
    return checkSeal(asExport(decodeJson(decodeText(new Uint8Array(await file.arrayBuffer())))));
  } catch (error) {
    throw error instanceof UnreadableText ? new Error(`Cannot read ${file.name}: ${error.message}.`) : error;
  }
}

function asExport(value: unknown): EvidenceExport {
  if (!isJsonObject(value) || value.schema_version !== VERSIONS.evidence) {
    throw new UnreadableText("it is not an exported run. For a results file of τ-bench's, use tavernbench import");
  }
  const issue = Evidence.safeParse(value).error?.issues[0];
  if (issue) throw new UnreadableText(`it is damaged at ${issue.path.join(".")}, so its seal cannot hold`);
  // The original value is kept because zod's copy drops unknown keys, which the seal covers. The review is outside the
  // seal, so a malformed one is simply left out.
  return { ...(value as Evidence), review: EvidenceExport.shape.review.safeParse(value.review).data };
}
