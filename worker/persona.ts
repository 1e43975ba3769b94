import type { Scenario } from "../core/episode/scenario.ts";
import { invalidField } from "../core/protocol/api-error.ts";
import type { StartRequest } from "../core/protocol/run.ts";
import type { User } from "../core/protocol/user.ts";
import { findScriptedPersonaFault } from "../models/personas.ts";

type Request = Pick<StartRequest, "user" | "stress">;

/** The user that a request asks for. A persona in its `stress` asks for the script, and must be one that it can play. */
export function userAskedFor({ user, stress }: Request, scenario: Scenario): User | null | undefined {
  const persona = stress?.persona;
  if (persona === undefined) return user;
  if (!scenario.user)
    throw invalidField("stress.persona", `${scenario.identity.id} has no customer to give a persona.`);
  if (user && user.kind !== "scripted") {
    const advice = "model" in user ? "Give a model its persona in user.persona." : "A recorded one has none.";
    throw invalidField("stress.persona", `This is the scripted customer's persona. ${advice}`);
  }
  const fault = findScriptedPersonaFault(persona);
  if (fault) throw invalidField("stress.persona", fault);
  return { kind: "scripted" };
}

/** No other customer could carry on an attack, and the fork's provenance would name a persona that nobody plays. */
export function requireSameCustomer({ stress }: Request, asked: User | null | undefined): void {
  if (!stress?.persona || !asked || asked.kind === "scripted") return;
  throw invalidField(
    "user",
    `The forked run has a scripted customer with the persona ${stress.persona}, and its forks keep that customer. Leave the user out.`,
  );
}
