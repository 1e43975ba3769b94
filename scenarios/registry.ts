import { Registry } from "../core/episode/registry.ts";
import KEPT_SAMPLES from "./kept-samples.json" with { type: "json" };
import { LOG_BUILD } from "./logs/build.ts";
import { LOG_NOT_PLAYABLE, LOG_SCENARIO } from "./logs/wire.ts";
import { tavernBuild } from "./missing-apprentice/index.ts";
import { explainAbsence, TAU_BUILDS } from "./tau/builds.ts";
import { OWN_BUILD } from "./tau/own/build.ts";

/**
 * Every build that a stored run may name, oldest first. To change a scenario's behaviour, add a build after its last
 * one, and leave that one as it is.
 */
export const REGISTRY = new Registry({
  builds: [tavernBuild, ...TAU_BUILDS, OWN_BUILD, LOG_BUILD],
  keptSamples: KEPT_SAMPLES,
  explainAbsence: (id) => (id === LOG_SCENARIO ? LOG_NOT_PLAYABLE : explainAbsence(id)),
});
