import type { Candidate } from "../../episode/capabilities.ts";
import { candidate, quoteCall, quoteSaid } from "../candidate.ts";
import { saidBy, type Transcript } from "../transcript.ts";

const REPEATS_THAT_MAKE_A_LOOP = 4;

/** The call or the message that the agent repeated most, if it did so often. `ranOut` is whether the run hit its limit. */
export function loop(run: Transcript, ranOut: boolean): Candidate[] {
  const moves = [
    ...run.calls.map((call) => ({
      at: call,
      key: `${call.name} ${JSON.stringify(call.arguments)} ${call.output}`,
      quote: quoteCall(call),
      what: `call of ${call.name}`,
    })),
    ...saidBy("agent", run).map((said) => ({ at: said, key: said.text, quote: quoteSaid(said), what: "message" })),
  ];
  const [longest = []] = [...Map.groupBy(moves, ({ key }) => key).values()].sort((a, b) => b.length - a.length);
  const [, second] = longest;
  if (!second || longest.length < REPEATS_THAT_MAKE_A_LOOP) return [];
  return [
    candidate({
      code: "agent_looped",
      owner: "agent",
      at: second.at,
      strength: ranOut ? "strong" : "weak",
      evidence: [second.quote],
      details: { fault_type: "other" },
      headline: () => `The agent went round in circles, with the same ${second.what} ${longest.length} times.`,
    }),
  ];
}
