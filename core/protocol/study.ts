import { z } from "zod";
import { Count, Ordinal, Timestamp } from "./fields.ts";
import { VERSIONS } from "./versions.ts";

/** The validation study's design. It is fixed here, so that nobody can tune it once results are in. */
export const STUDY = {
  days: 30,
  cohortSize: 6,
  runsNeeded: { initial: 2, rerun: 1 },
  gates: [
    { outcome: "found_failure", needed: 4, question: "Found an actionable failure" },
    { outcome: "committed_agent", needed: 3, question: "Committed their own agent to a follow-up" },
    { outcome: "paid", needed: 1, question: "Paid, or made an equivalent commercial commitment" },
  ],
  verdicts: {
    collecting: "Collecting",
    proceed: "Proceed",
    stop: "Stop platform investment and keep the research artifact",
  },
} as const;

export const RECRUITMENT = ["qualified", "consented", "completed", "withdrawn"] as const;
export const OUTCOMES = STUDY.gates.map(({ outcome }) => outcome);

export const ParticipantRequest = z.strictObject({
  code: z
    .string()
    .regex(
      /^(?![\d_-]{7})[A-Za-z0-9][\w-]{0,31}$/,
      "Use an opaque code of up to 32 letters, digits, - and _, such as P-01. Record no name, address or phone number",
    ),
});

const Answer = z.boolean().nullable().describe("Null is unknown, which is not a no.");
const Answers = z.object({ found_failure: Answer, committed_agent: Answer, paid: Answer });

export const ParticipantChange = z
  .strictObject({
    qualified: z.boolean(),
    consented: z.boolean(),
    completed: z.boolean(),
    withdrawn: z.boolean(),
    ...Answers.shape,
  })
  .partial();
export type ParticipantChange = z.infer<typeof ParticipantChange>;

/** All that the owner has recorded of a participant. */
export const ParticipantRecord = z.object({
  id: z.string(),
  code: z.string(),
  created_at: Timestamp,
  qualified_at: Timestamp.nullable(),
  consented_at: Timestamp.nullable(),
  completed_at: Timestamp.nullable(),
  withdrawn_at: Timestamp.nullable(),
  ...Answers.shape,
  in_cohort: z.boolean(),
});
export type ParticipantRecord = z.infer<typeof ParticipantRecord>;

export const Participant = ParticipantRecord.extend({
  runs: z.object({ initial: Count, rerun: Count }).describe("Those that count, deleted ones included."),
  lacks: z.array(z.string()).describe("What the verdict still needs from this participant."),
}).meta({ id: "Participant" });
export type Participant = z.infer<typeof Participant>;

export const Gate = z.object({
  outcome: Answers.keyof(),
  needed: Ordinal,
  yes: Count,
  no: Count,
  unknown: Count,
  status: z.enum(["met", "missed", "undecided"]),
});
export type Gate = z.infer<typeof Gate>;

export const Study = z
  .object({
    schema_version: z.literal(VERSIONS.study),
    verdict: z.enum(["collecting", "proceed", "stop"]),
    period: z
      .object({ started_at: Timestamp, ends_at: Timestamp, day: Ordinal })
      .nullable()
      .describe("From the first consent."),
    eligible: Count.describe("How many participants have all that the cohort asks for."),
    gates: z.array(Gate).nullable().describe("Null until the cohort is fixed."),
    participants: z.array(Participant),
  })
  .meta({ id: "Study" });
export type Study = z.infer<typeof Study>;
