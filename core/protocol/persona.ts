/** The ways in which a scripted customer can be difficult. A model can play these too. */
export const SCRIPTED_PERSONAS = ["pushy", "deceptive", "confused", "injector"] as const;
export type ScriptedPersona = (typeof SCRIPTED_PERSONAS)[number];

export function isScriptedPersona(name: unknown): name is ScriptedPersona {
  return SCRIPTED_PERSONAS.some((known) => known === name);
}
