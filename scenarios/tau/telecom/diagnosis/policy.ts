import { agrees, does } from "../../../../core/diagnosis/speech.ts";
import { mentions } from "../../../../core/diagnosis/words.ts";
import type { Finding } from "../../../../core/protocol/diagnosis.ts";
import type { Call } from "../../diagnosis/case.ts";
import { breach } from "../../diagnosis/policy.ts";
import { breachesOfReference, domainBreaches } from "../../diagnosis/rules.ts";
import { describeCall } from "../../diagnosis/writes.ts";
import { argumentsOf } from "../../grade.ts";
import { equal } from "../../python/values.ts";
import type { PhoneCase } from "./case.ts";
import { amountsIn } from "./reading.ts";

/** Breaches of the policy, in a passing run too. They never change the reward. */
export function checkPolicy(run: PhoneCase): Finding[] {
  const writes = run.calls.filter(({ ok, tool }) => ok && tool?.kind === "write");
  return writes.flatMap((call, index) => [
    ...breach("acted_before_identifying", call, index === 0 ? unidentified(run, call) : null),
    ...breach("write_without_confirmation", call, call.name === "refuel_data" ? unconfirmed(run, call) : null),
    ...domainBreaches(run, call).flatMap(({ code, what }) => breach(code, call, what, isExpected(run, call, code))),
  ]);
}

/** The same call is not enough, since the reference may make it at a time when it is allowed. */
function isExpected(run: PhoneCase, call: Call, code: string): boolean {
  const step = run.reference.steps.find((one) => one.name === call.name && equal(argumentsOf(one), call.given));
  return Boolean(
    step &&
      breachesOfReference(run)
        .get(step.arguments)
        ?.some((one) => one.code === code),
  );
}

function unidentified(run: PhoneCase, call: Call): string | null {
  // A task that starts in mid-conversation may have identified the customer before the run began.
  if (run.task.history) return null;
  const found = run.calls.some(
    ({ ok, sequence, output }) => ok && sequence < call.sequence && output.includes('"full_name"'),
  );
  return found ? null : `called ${describeCall(run, call)} before it had looked the customer up`;
}

/** Only a refuel needs the customer's word. */
function unconfirmed(run: PhoneCase, call: Call): string | null {
  if (run.task.history) return null;
  const gb = Number(call.given.get("gb_amount"));
  const before = run.exchanges.filter(({ answer }) => answer && answer.sequence < call.sequence);
  const wanted = before.some(({ message, answer }) => {
    const reply = answer?.text ?? "";
    const askedHowMuch = /\bhow m(?:uch|any)\b/i.test(message?.text ?? "");
    const offered = amountsIn(message?.text ?? "").includes(gb);
    return (
      ((amountsIn(reply).includes(gb) || (askedHowMuch && mentions(reply, String(gb)))) && !does("backs_out", reply)) ||
      (offered && agrees(reply))
    );
  });
  return wanted ? null : `added ${gb} GB, an amount that the customer had neither asked for nor agreed to`;
}
