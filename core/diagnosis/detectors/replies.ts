import type { Candidate, ReplayedAction } from "../../episode/capabilities.ts";
import { textOf } from "../../episode/turns.ts";
import type { Finding } from "../../protocol/diagnosis.ts";
import { clipped } from "../../protocol/wording.ts";
import { fromFinding, quoteSaid } from "../candidate.ts";

type Action = ReplayedAction<unknown>;

/** How chat templates mark a tool call, and the JSON inside one. */
const CALL_MARKUP =
  /<\|?tool[_▁]calls?|\[TOOL_CALLS\]|<function=|<\|python_tag\|>|to=functions\.|"name"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters)"/;
const QUOTED_CHARS = 80;

interface Rule {
  code: string;
  owner: Finding["owner"];
  matches(action: Action): boolean;
  /** Returns the rest of the sentence "3 of 10 replies ...", given the first action that matched. */
  what(first: Action): string;
}

/** Each action counts only under the first rule that matches it. */
const RULES: Rule[] = [
  {
    code: "cut_off_in_thought",
    owner: "infrastructure",
    matches: ({ request }) => request.cut_off === true && messageText(request)?.trim() === "",
    what: () => "reached the limit on output tokens before the model had said anything. Raise that limit",
  },
  {
    code: "call_left_in_reasoning",
    owner: "infrastructure",
    matches: ({ request }) => messageText(request)?.trim() === "" && CALL_MARKUP.test(textOf(request.reasoning)),
    what: () =>
      "came back empty, with a tool call left in the reasoning. Check the model server's reasoning and tool-call parsers",
  },
  {
    code: "call_left_in_text",
    owner: "agent",
    matches: ({ request }) => CALL_MARKUP.test(messageText(request) ?? ""),
    what: () =>
      "had a tool call written out as text. Either the model ignored the format, or its server has no tool-call parser for it",
  },
  {
    code: "no_tool_call",
    owner: "agent",
    matches: ({ request, response }) => messageText(request) !== null && !response.ok,
    what: ({ request }) => `called no tool. The first ${quoted(messageText(request) ?? "")}`,
  },
  {
    code: "malformed_call",
    owner: "agent",
    matches: ({ request, response }) => typeof request.action !== "string" && !response.ok,
    what: ({ request }) => `had no “action” field. The first ${quoted(JSON.stringify(request))}`,
  },
  {
    code: "malformed_call",
    owner: "agent",
    matches: ({ response }) => !response.ok && response.failure.code === "invalid_arguments",
    what: ({ request }) => `had a call that was not valid JSON. The first ${quoted(textOf(request.arguments))}`,
  },
];

/**
 * Finds faults in the form of a model's replies, whatever the scenario. The findings about unusable replies come first,
 * the most frequent leading, and `unusable` holds the sequence numbers of those actions.
 */
export function reviewReplies(actions: Action[]): {
  findings: Finding[];
  candidates: Candidate[];
  unusable: number[];
  mostAreUnusable: boolean;
} {
  const report = ({ code, owner, what }: Omit<Rule, "matches">, [first, ...rest]: Action[]): Finding[] => {
    if (!first) return [];
    const action_sequences = [first, ...rest].map(({ sequence }) => sequence);
    const message = `${action_sequences.length} of ${actions.length} ${actions.length === 1 ? "reply" : "replies"} ${what(first)}.`;
    const details = { ability: "using_the_tools", action_sequences };
    return [{ code, owner, action_sequence: first.sequence, message, basis: "rule", details }];
  };

  const groups = [...Map.groupBy(actions, (action) => RULES.find(({ matches }) => matches(action)))];
  const unusable = groups.flatMap(([rule, group]) => (rule ? [{ rule, group }] : []));
  unusable.sort((a, b) => b.group.length - a.group.length);
  const cutOff = actions.filter(({ request }) => request.cut_off === true);
  const sequences = unusable.flatMap(({ group }) => group.map(({ sequence }) => sequence));
  const mostAreUnusable = sequences.length > actions.length / 2;
  const lastCall =
    actions.findLast(({ request, response }) => request.action !== "respond" && response.ok)?.sequence ?? 0;
  const findings = unusable.flatMap(({ rule, group }) => report(rule, group));
  const candidates = findings.map((finding, index) => {
    const { group } = unusable[index] as (typeof unusable)[number];
    const { sequence, request } = group[0] as Action;
    const isLasting = mostAreUnusable || sequence > lastCall;
    const strength =
      index === 0 && (mostAreUnusable || lastCall === 0)
        ? "decisive"
        : isLasting || group.length > 2
          ? "strong"
          : "weak";
    const text = messageText(request) || textOf(request.arguments ?? request.reasoning);
    const quote = quoteSaid({ sequence, actor: "agent", text: text.slice(Math.max(0, text.search(CALL_MARKUP))) });
    return fromFinding(finding, [strength, "unusable reply"], [quote]);
  });
  const limit = report({ code: "cut_off", owner: "agent", what: () => "stopped at the model's output limit" }, cutOff);
  return { findings: [...findings, ...limit], candidates, unusable: sequences, mostAreUnusable };
}

function messageText({ action, content }: Action["request"]): string | null {
  return action === "respond" ? textOf(content) : null;
}

function quoted(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line === "" ? "was empty" : `read “${clipped(line, QUOTED_CHARS)}”`;
}
