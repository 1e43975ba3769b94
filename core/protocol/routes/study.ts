import { z } from "zod";
import { ParticipantChange, ParticipantRequest, Study } from "../study.ts";
import type { Route } from "./route.ts";

const STUDY = "/api/v1/study";
const StudyReply = z.object({ study: Study });

export const STUDY_ROUTES = {
  getStudy: {
    method: "GET",
    path: STUDY,
    summary: "Get the account's validation study",
    access: "session",
    reply: StudyReply,
  },
  addParticipant: {
    method: "POST",
    path: `${STUDY}/participants`,
    summary: "Record a participant's code",
    access: "session",
    body: ParticipantRequest,
    reply: StudyReply,
  },
  changeParticipant: {
    method: "PATCH",
    path: `${STUDY}/participants/{id}`,
    summary: "Change a participant's recruitment status or outcomes",
    access: "session",
    body: ParticipantChange,
    reply: StudyReply,
  },
  removeParticipant: {
    method: "DELETE",
    path: `${STUDY}/participants/{id}`,
    summary: "Remove a participant who is not in the cohort",
    access: "session",
    reply: StudyReply,
  },
} as const satisfies Record<string, Route>;
