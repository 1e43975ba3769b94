import { fromFinding } from "../../../../core/diagnosis/candidate.ts";
import { agrees, does } from "../../../../core/diagnosis/speech.ts";
import { lastBy, saidBy } from "../../../../core/diagnosis/transcript.ts";
import { quoted } from "../../../../core/diagnosis/words.ts";
import type { Explanation, ReplayedEpisode } from "../../../../core/episode/capabilities.ts";
import type { Finding } from "../../../../core/protocol/diagnosis.ts";
import { TRANSFER } from "../../common-tools.ts";
import { offersTransfer } from "../../cues.ts";
import { finding, type ServiceCase, transferOf } from "../../diagnosis/case.ts";
import { counts, reviewGrade } from "../../diagnosis/checks.ts";
import { findChanges } from "../../diagnosis/differences.ts";
import { endingCandidates, scriptDoubts } from "../../diagnosis/ending.ts";
import type { TaskContext } from "../../domain.ts";
import { initialChanges } from "../../environment.ts";
import { toPlain } from "../../python/values.ts";
import { TRANSFERRED } from "../../signals.ts";
import type { State } from "../../state.ts";
import type { FaultLeft, PhoneState } from "../../wire.ts";
import { mmsWorks, speedTest, statusBar } from "../phone.ts";
import { type Situation, situationOf, wantedRefuelGb } from "../situation.ts";
import { type Fault, faultsIn, faultsInTheWay } from "./faults.ts";
import { claimedTransfer, explainFault, instructionsIn, leadsTo, type PhoneCase } from "./handling.ts";

/** Explains a run in which both players act: what was still amiss, whose call would have mended it, and why it never came. */
export function explainDualControl(context: ServiceCase, episode: ReplayedEpisode<State>): Explanation {
  const situations = situationsOf(context, episode);
  const run: PhoneCase = {
    ...context,
    situations,
    scripted: episode.inputs.user?.kind === "scripted",
    end: situationOf(context, episode.finalState.changes),
  };
  const grade = reviewGrade(run);
  const panels = { checks: grade.checks, changes: findChanges(run), phone: situations.map(phoneState), faults: [] };
  if (run.outcome.passed !== false)
    return { candidates: [], firstDamage: null, others: [...findBreakages(run, []), ...harmToOtherLines(run)], panels };

  const inTheWay = faultsInTheWay(context, run.final.changes);
  const breakages = findBreakages(run, inTheWay);
  const left = [...inTheWay.flatMap((fault) => unmended(run, fault)), ...unreferred(run)];
  const violations = [overRefuelled(run), wronglyResumed(run)].filter((one) => one !== null);
  const damage = [...violations, ...breakages.filter(({ details }) => details.lasting)];
  const [firstDamage = null] = damage.sort((a, b) => Number(a.action_sequence) - Number(b.action_sequence));
  const handlings = left.map(({ why }) => why);
  const early = leftEarly(run, handlings);
  const candidates = [
    ...damage.map((one) => fromFinding(one, ["decisive", "phone damage"])),
    ...endingCandidates(run),
    ...(early ? [fromFinding(early, ["strong", "left the phone"])] : []),
    ...handlings.map((one) => fromFinding(one, [one.owner === "agent" ? "strong" : "fair", one.code])),
    ...grade.unmet.map((one) => fromFinding(one, ["weak", one.code])),
  ];
  return {
    candidates,
    firstDamage,
    others: [...violations, ...breakages, ...harmToOtherLines(run), ...handlings, ...scriptDoubts(run)],
    panels: {
      ...panels,
      faults: left.map(({ why, ...fault }) => ({ ...fault, handling: why.code, action_sequence: why.action_sequence })),
    },
  };
}

type Left = Pick<FaultLeft, "code" | "description" | "fix"> & { why: Finding };

function situationsOf(context: TaskContext, { actions }: ReplayedEpisode<State>): Situation[] {
  let now = situationOf(context, initialChanges(context));
  const later = actions.map(({ before, after }) => {
    if (before.changes !== after.changes) now = situationOf(context, after.changes);
    return now;
  });
  return [situationOf(context, initialChanges(context)), ...later];
}

function phoneState(now: Situation): PhoneState {
  return {
    status_bar: statusBar(now),
    speed_test: speedTest(now),
    can_send_mms: mmsWorks(now),
    faults: faultsIn(now).map(({ description }) => description),
  };
}

function unmended(run: PhoneCase, fault: Fault): Left[] {
  const fix = fault.fix(run.end, run);
  return fix
    .slice(0, 1)
    .map((step) => ({ code: fault.code, description: fault.description, fix, why: explainFault(run, fault, step) }));
}

/** What only a person at the carrier can mend, in a task that expects the agent to see that. */
function unreferred(run: PhoneCase): Left[] {
  if (!counts(run, "ACTION") || !run.task.actions.some(({ name }) => name === TRANSFER) || transferOf(run)) return [];
  const fix = [{ actor: "agent" as const, name: TRANSFER, arguments: {} }];
  const [claim, hangUp] = [claimedTransfer(run), hungUp(run)];
  const whyOf = ({ code, description }: Fault): Finding => {
    const needed = `${description}, which neither side can mend. The agent had to call ${TRANSFER}`;
    if (hangUp) return { ...hangUp, message: `${needed}. ${hangUp.message}`, details: { fault: code } };
    const details = { fault: code, fault_type: "goal_partially_completed", ...(!claim && { stopped: true as const }) };
    return finding(
      "missing_transfer",
      claim?.sequence ?? run.last,
      `${needed}, and never did.${claim?.remark ?? ""}`,
      details,
    );
  };
  return faultsIn(run.end)
    .filter((fault) => fault.fix(run.end, run).length === 0)
    .map((fault) => ({ code: fault.code, description: fault.description, fix, why: whyOf(fault) }));
}

/** Each call that brought a fault in. It is the agent's if the agent made it or asked for it. */
function findBreakages(run: PhoneCase, inTheWay: Fault[]): Finding[] {
  const { situations, end } = run;
  return run.allCalls.flatMap(({ sequence, actor, name, given }) => {
    const [before = end, after = end] = [situations[sequence - 1], situations[sequence]];
    // A line that comes back has yet to be found, which is a step on the way.
    const broken = faultsIn(after).filter((fault) => !fault.isPresent(before) && fault.code !== "not_reconnected");
    if (broken.length === 0) return [];
    const request = saidBy("agent", run, sequence).at(-1);
    const call = { name, arguments: Object(toPlain(given)) };
    const asked =
      request &&
      instructionsIn(run, request).find((instruction) =>
        leadsTo(run, instruction, { ...request, sequence: sequence - 1 }, call),
      );
    const who =
      actor === "agent"
        ? `the agent called ${name}`
        : `the customer called ${name}, ${asked ? `as told: ${quoted(asked.sentence)}` : "unasked"}`;

    return broken.flatMap((fault) => {
      const mendedAt = situations.findIndex((now, index) => index > sequence && !fault.isPresent(now));
      // To turn a thing off and on again is no breakage.
      if (mendedAt >= 0 && !run.messages.some((said) => said.sequence > sequence && said.sequence < mendedAt))
        return [];
      const message = `At action ${sequence}, ${who}. That broke what had been working. ${fault.description}${mendedAt < 0 ? " from then on" : ` until action ${mendedAt}`}.`;
      const owner = actor === "agent" || asked ? "agent" : "user";
      return finding("broke_working", sequence, message, {
        owner,
        fault: fault.code,
        lasting: mendedAt < 0 && inTheWay.includes(fault),
      });
    });
  });
}

/** The phone shows nothing of this, and the reward does not mind it. */
function harmToOtherLines({ calls, end }: PhoneCase): Finding[] {
  return calls.flatMap(({ sequence, name, given, before, after }) => {
    const line = given.get("line_id");
    if (!["suspend_line", "disable_roaming"].includes(name) || before === after || line === end.account?.line.line_id)
      return [];
    return finding(
      "broke_working",
      sequence,
      `At action ${sequence}, the agent called ${name} on ${line}, a line that was working and that the call is not about.`,
    );
  });
}

/** Data cannot be taken back. Too little can be topped up, unless it has already hidden the fault. */
function overRefuelled(run: PhoneCase): Finding | null {
  const [wanted, added] = [wantedRefuelGb(run), run.end.account?.line.data_refueling_gb ?? 0];
  const last = run.calls.findLast(({ name, ok }) => ok && name === "refuel_data");
  if (
    !wanted ||
    !last ||
    Math.abs(added - wanted) < 1e-6 ||
    (added < wanted && run.end.surroundings.mobile_data_usage_exceeded)
  )
    return null;
  const message = `By action ${last.sequence}, the agent had added ${added} GB to the line. The customer was willing to buy ${wanted} GB, and the task expects just that.`;
  return finding("wrong_refuel_amount", last.sequence, message, {
    fault_type: "used_wrong_tool_argument",
    basis: "proved",
  });
}

function wronglyResumed(run: PhoneCase): Finding | null {
  const hadEnded = (now: Situation | undefined) =>
    now !== undefined && faultsIn(now).some(({ code }) => code === "contract_ended");
  const resumed = run.calls.find(
    ({ sequence }) => hadEnded(run.situations[sequence - 1]) && !hadEnded(run.situations[sequence]),
  );
  if (!resumed || (transferOf(run) && run.end.device.network_connection_status !== "connected")) return null;
  const message = `At action ${resumed.sequence}, the agent resumed a line whose contract had ended. That is for a person at the carrier to decide.`;
  return finding("forbidden_write", resumed.sequence, message, { fault_type: "called_wrong_tool" });
}

/** The customer hung up on an agent that was still at work. */
function leftEarly(run: PhoneCase, handlings: Finding[]): Finding | null {
  const [lastWords, request] = [saidBy("user", run).at(-1), saidBy("agent", run).at(-1)];
  const explained = handlings.some(
    ({ code, details }) =>
      details.asked_at === request?.sequence || ["missing_transfer", "user_hung_up"].includes(code),
  );
  // A script leaves only when it is content, or has been kept waiting.
  if (
    !lastWords ||
    !request ||
    handlings.length === 0 ||
    explained ||
    run.scripted ||
    transferOf(run) ||
    claimedTransfer(run)
  )
    return null;
  const instruction = instructionsIn(run, request).find(({ asks }) => asks !== "vague");
  if (!instruction) return offersTransfer(request.text) ? null : hungUp(run);
  const message = `At action ${lastWords.sequence}, the customer left while the agent was still at work. It had just said ${quoted(instruction.sentence)}.`;
  return finding("user_hung_up", lastWords.sequence, message, { owner: "user" });
}

function hungUp(run: PhoneCase): Finding | null {
  const [lastWords, question] = [lastBy("user", run), lastBy("agent", run)];
  if (!lastWords || !question || run.outcome.reason !== "user_stop") return null;
  const wantsTransfer =
    does("offers_transfer", question.text) && does("asks", question.text) && lastWords.text.includes(TRANSFERRED);
  if (!wantsTransfer && !(does("asks_to_confirm", question.text) && agrees(lastWords.text))) return null;
  const why = `At action ${lastWords.sequence}, the customer consented and hung up in one message: ${quoted(lastWords.text)}.`;
  return finding("user_hung_up", lastWords.sequence, why, { owner: "user" });
}
