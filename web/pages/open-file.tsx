import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { decodeJson, decodeText, MAX_FILE_MIB, UnreadableText } from "../../core/protocol/decode-text.ts";
import { Evidence, Review } from "../../core/protocol/evidence.ts";
import { isJsonObject } from "../../core/protocol/json.ts";
import { VERSIONS } from "../../core/protocol/versions.ts";
import type { EvidenceExport } from "../../sdk/wire.ts";
import { PageTitle } from "../components/labels.tsx";
import { ErrorNote, Loading } from "../components/loaded.tsx";
import { RunReview } from "../run/review.tsx";
import { type CheckedEvidence, checkSeal } from "../run/seal.tsx";

/** Shows an exported run. The file is read in the browser, and is never uploaded. */
export function OpenFilePage({ action }: { action: number | null }): ReactNode {
  const [, navigate] = useLocation();
  const opened = useMutation({ mutationFn: readExport });
  if (opened.data) {
    const close = () => {
      opened.reset();
      navigate("/open");
    };
    return (
      <RunReview {...opened.data} action={action} pathTo={(sequence) => `/open/actions/${sequence}`}>
        <button type="button" onClick={close}>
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
            const [file] = target.files ?? [];
            if (file) opened.mutate(file);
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
  return { ...(value as Evidence), review: Review.safeParse(value.review).data };
}
