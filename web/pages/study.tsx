import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { STUDY, type Study } from "../../core/protocol/study.ts";
import { STUDY_SCENARIO } from "../../sdk/wire.ts";
import { lab, queries } from "../api.ts";
import { ActionButton, Field, Form } from "../components/controls.tsx";
import { PageTitle } from "../components/labels.tsx";
import { Loaded } from "../components/loaded.tsx";
import { saveJson } from "../components/save-json.ts";
import { ParticipantTable } from "../study/participants.tsx";
import { VerdictCard } from "../study/progress.tsx";
import { StudyRules } from "../study/rules.tsx";

const cacheStudy = (study: Study): void => void queries.setQueryData(["study"], study);

export function StudyPage(): ReactNode {
  const query = useQuery({ queryKey: ["study"], queryFn: () => lab.study() });
  return (
    <div className="stack">
      <PageTitle>Study</PageTitle>
      <header className="heading">
        <h1>The validation study</h1>
        <span className="inline">
          <ActionButton act={async () => saveJson("study.json", await lab.study())}>Export</ActionButton>
        </span>
      </header>
      <Loaded query={query}>
        {(study) => (
          <>
            <div className="columns">
              <VerdictCard study={study} />
              <section className="card stack" aria-label="Rules">
                <StudyRules />
              </section>
            </div>
            <h2>Participants</h2>
            <p className="muted">
              Record an opaque code, and never a name or a contact. Your runs link to it by{" "}
              <code>--participant-code</code>, to the letter. One counts if it is a live, scored{" "}
              <code>{STUDY_SCENARIO}</code> run, and neither a concierge handshake nor a built-in scripted agent's. It
              still counts after it is deleted.
            </p>
            <p className="muted">
              A run is an initial one unless you add <code>--episode-kind rerun</code>, or send{" "}
              <code>episode_kind: "rerun"</code> when you start it. As soon as {STUDY.cohortSize} participants are
              ready, by a tick or by a run, the cohort is fixed for good.
            </p>
            <Form
              action="Add participant"
              className="inline"
              send={(field) => lab.addParticipant(field("code").trim())}
              onDone={cacheStudy}
            >
              <Field label="Participant code" name="code" autoComplete="off" />
            </Form>
            {study.participants.length === 0 ? (
              <p>No participant has been recorded.</p>
            ) : (
              <ParticipantTable study={study} onChange={cacheStudy} />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
