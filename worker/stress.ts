import type { Scenario } from "../core/episode/scenario.ts";
import { invalidField } from "../core/protocol/api-error.ts";
import { sameJson } from "../core/protocol/canonical-json.ts";
import {
  effectiveStress,
  FAULT_REVISION,
  hasToolFaults,
  type SentStress,
  type Stress,
} from "../core/protocol/stress.ts";

/** The stress that a new run or set records. It is refused where it could not act, or a calm run would pass for a stressed one. */
export function planStress(scenario: Scenario, sent: SentStress | null | undefined): Stress | undefined {
  const stress = effectiveStress(sent);
  if (!stress) return undefined;
  if (!scenario.user || (hasToolFaults(stress) && !scenario.toolKind)) {
    throw invalidField(
      "stress",
      `${scenario.identity.id} takes no failing tools or difficult customer. They are for retail, airline, telecom and your own domain.`,
    );
  }
  if (!hasToolFaults(stress)) return stress;
  const { fault_revision = FAULT_REVISION } = stress;
  if (fault_revision !== FAULT_REVISION)
    throw invalidField(
      "stress.fault_revision",
      `This lab has only ${FAULT_REVISION}. It may be older than your client.`,
    );
  return { ...stress, fault_revision };
}

/** The stress of one run of a set. */
export function seeded(stress: Stress | undefined, seed: number): Stress | undefined {
  return stress && { ...stress, seed };
}

/** Whether a request repeats the stress that its set or its parent has. It may leave out what the lab filled in. */
export function agreesWith(sent: SentStress, fixed: Stress | undefined): boolean {
  const asked = effectiveStress({ seed: fixed?.seed, fault_revision: fixed?.fault_revision, ...sent });
  return sameJson(asked ?? null, fixed ?? null);
}
