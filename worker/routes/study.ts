import { ApiError } from "../../core/protocol/api-error.ts";
import { ROUTES } from "../../core/protocol/routes.ts";
import type { Participant } from "../../core/protocol/study.ts";
import { STUDY_SCENARIO } from "../../sdk/wire.ts";
import type { Database } from "../../store/database.ts";
import { addParticipant, changeParticipant, readStudy, removeParticipant } from "../../store/study.ts";
import { type Endpoint, endpoint } from "../http/endpoint.ts";

export const studyEndpoints: Endpoint[] = [
  endpoint(ROUTES.getStudy, async ({ db, caller }) => ({
    study: await readStudy(db, caller.accountId, STUDY_SCENARIO),
  })),

  endpoint(ROUTES.addParticipant, async ({ db, caller, read }) => {
    const { body, retry } = await read();
    await addParticipant(db, caller.accountId, body.code, retry);
    return { study: await readStudy(db, caller.accountId, STUDY_SCENARIO) };
  }),

  endpoint(ROUTES.changeParticipant, async ({ db, caller, id, read }) => {
    const { in_cohort } = await requireParticipant(db, caller.accountId, id);
    const { body } = await read();
    if (in_cohort && [body.qualified, body.consented, body.completed].includes(false)) {
      throw new ApiError(
        "cohort_fixed",
        "The cohort is fixed, so what put a member in it stands. Mark it as withdrawn.",
      );
    }
    await changeParticipant(db, id, body);
    return { study: await readStudy(db, caller.accountId, STUDY_SCENARIO) };
  }),

  endpoint(ROUTES.removeParticipant, async ({ db, caller, id }) => {
    await requireParticipant(db, caller.accountId, id);
    await removeParticipant(db, id);
    return { study: await readStudy(db, caller.accountId, STUDY_SCENARIO) };
  }),
];

/** Reads the whole study, because that fixes a cohort that is due before this request can change a participant. */
async function requireParticipant(db: Database, accountId: string, id: string): Promise<Participant> {
  const found = (await readStudy(db, accountId, STUDY_SCENARIO)).participants.find(
    (participant) => participant.id === id,
  );
  if (found) return found;
  throw new ApiError("participant_not_found", "This account's study has no such participant.");
}
