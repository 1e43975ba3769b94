import type { ToolSpec } from "../../../core/protocol/tool-calls.ts";
import type { Domain } from "../domain.ts";
import type { Edition } from "../editions/edition.ts";
import { SECOND_EDITION } from "../editions/second.ts";
import type { Value } from "../python/values.ts";
import { failAsIs, type Tool } from "../tool.ts";
import { type DatasetContent, OWN_SCENARIO } from "../wire.ts";
import { ownDemands } from "./demands.ts";
import { needsConsent, referencesIn, topicOf } from "./hints.ts";

/** A team's domain takes turns, ends and is graded as the second edition is, but with plain JSON equality. */
const OWN_EDITION: Edition = { ...SECOND_EDITION, rulesVersion: "own-1", comparable: asPlainJson };

/** What every team's domain has in common. */
export const BLANK_DOMAIN: Domain = {
  id: OWN_SCENARIO,
  edition: OWN_EDITION,
  revision: "custom/1",
  tools: [],
  records: {},
  references: {},
  identifiedBy: [],
  rules: [],
  demands: ownDemands,
};

const domains = new WeakMap<DatasetContent, Domain>();

/** The domain that a team's data set describes. */
export function ownDomain(content: DatasetContent): Domain {
  const known = domains.get(content);
  if (known) return known;
  if (!content.domain) throw new Error("This is not a team's own domain.");
  const { tools, ...outside } = content.domain;
  const domain = {
    ...BLANK_DOMAIN,
    outside,
    tools: tools.map((spec) => toolOf(spec, content.policy)),
    references: referencesIn(content),
  };
  domains.set(content, domain);
  return domain;
}

function toolOf(spec: ToolSpec, policy: string): Tool {
  const { name, description, parameters: schema, write } = spec;
  return {
    name,
    description,
    schema,
    parameters: {},
    kind: write ? "write" : "read",
    topic: topicOf(name),
    ...(!needsConsent(spec, policy) && { needsNoConsent: true }),
    run: () => failAsIs(`${name} runs on its owner's machine, and gave no result`),
  };
}

/** JSON has one kind of number, so 10.0 is 10. */
function asPlainJson(value: Value): Value {
  if (typeof value === "number") return Number.isInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(asPlainJson);
  return value instanceof Map ? new Map([...value].map(([key, member]) => [key, asPlainJson(member)])) : value;
}
