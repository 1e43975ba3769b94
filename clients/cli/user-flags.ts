import { type Command, Option } from "commander";
import { sha256Hex } from "../../core/protocol/digest.ts";
import type { Stress } from "../../core/protocol/stress.ts";
import { MODEL_USER_KINDS, type User } from "../../core/protocol/user.ts";
import { isOffered } from "../../models/offer.ts";
import { findScriptedPersonaFault, mistypedPersona } from "../../models/personas.ts";
import type { Lab } from "./connect.ts";
import { UsageError } from "./errors.ts";
import { notice } from "./output.ts";

export interface UserFlags {
  user?: Exclude<User["kind"], "recorded">;
  userModel?: string;
  userBaseUrl?: string;
  persona?: string;
}

export function userBaseUrlOption(): Option {
  return new Option("--user-base-url <url>", "an OpenAI-compatible server for a local lab's simulated users");
}

/** Adds the flags that choose the simulated customer, which `run`, `fork` and `play` share. */
export function addUserFlags(command: Command): Command {
  return command
    .optionsGroup("The customer, in retail, airline and telecom:")
    .addOption(
      new Option("--user <kind>", "(default: llm with a model, or else the task's script)").choices([
        "scripted",
        ...MODEL_USER_KINDS,
      ]),
    )
    .option("--user-model <provider/name>", "one that the lab offers. A local lab uses your provider's key.")
    .addOption(userBaseUrlOption())
    .option(
      "--persona <name|text>",
      "pushy, deceptive, confused, injector or none; with a model, also impatient or your own words",
    );
}

/** Returns the simulated user that the flags describe, or undefined when they leave the choice to the lab. */
export function userOf(flags: UserFlags): User | undefined {
  const { user: kind, userModel: model } = flags;
  if (kind === "scripted" && model !== undefined) throw new UsageError("--user scripted takes no --user-model.");
  if (kind && kind !== "scripted" && model === undefined)
    throw new UsageError(`--user ${kind} needs --user-model, such as openai/gpt-4o.`);
  const persona = personaOf(flags);
  if (kind !== "scripted" && model !== undefined) return { kind: kind ?? "llm", model, ...(persona && { persona }) };
  // The lab gives a persona to the script. With --persona none, a set must have that customer too, to compare with them.
  return kind || (flags.persona !== undefined && !persona) ? { kind: "scripted" } : undefined;
}

/** The persona of the customer, be it a model or the script. It is undefined for a calm one. */
export function personaOf({ persona, userModel }: Pick<UserFlags, "persona" | "userModel">): string | undefined {
  if (persona === undefined || ["", "none"].includes(persona.trim().toLowerCase())) return undefined;
  const meant = mistypedPersona(persona);
  if (userModel !== undefined && meant) {
    throw new UsageError(
      `There is no persona ${JSON.stringify(persona)}. Did you mean ${meant}? To describe your own, write a sentence.`,
    );
  }
  const fault = userModel === undefined && findScriptedPersonaFault(persona);
  if (fault) throw new UsageError(`${fault} For any other manner, add --user-model, such as openai/gpt-4o.`);
  return persona;
}

/** A fork or a resumed set keeps its scripted customer's persona, so a flag that names another is refused. */
export function requireSamePersona(flags: UserFlags, stress: Stress | undefined, whose: string): void {
  if (flags.persona === undefined || flags.userModel !== undefined || personaOf(flags) === stress?.persona) return;
  throw new UsageError(`${whose} has --persona ${stress?.persona ?? "none"}, and keeps it. Leave the flag out.`);
}

/**
 * Refuses flags that ask for a model or server that the lab lacks. A lab's models are fixed when it starts, so such
 * flags would otherwise be silently ignored.
 */
export async function checkUser(
  { client, isLocal }: Lab,
  user: User | null | undefined,
  { userBaseUrl }: UserFlags,
): Promise<void> {
  if (!user || !("model" in user)) {
    if (userBaseUrl !== undefined) throw new UsageError("--user-base-url needs --user-model.");
    return;
  }
  const { models, server_sha256 } = await client.listModels();
  const advice = isLocal
    ? "Run tavernbench stop, and then this again, which starts it with your settings."
    : "Its operator sets its models. With tavernbench serve, that is its --user-base-url and its environment.";
  if (
    server_sha256 !== (userBaseUrl === undefined ? null : sha256Hex(userBaseUrl)) &&
    (isLocal || userBaseUrl !== undefined)
  ) {
    throw new UsageError(
      `The lab is running with ${server_sha256 ? (userBaseUrl ? "another" : "a") : "no"} --user-base-url. ${advice}`,
    );
  }
  const offered = models.map(({ id }) => id);
  if (!isOffered(user.model, offered)) {
    const key = isLocal ? " Name it as PROVIDER/NAME, and set the provider's key." : "";
    throw new UsageError(
      `The lab does not offer that model. It offers ${offered.join(", ") || "none"}.${key} ${advice}`,
    );
  }
  notice(`The lab will call ${user.model} to play the customer.`);
}
