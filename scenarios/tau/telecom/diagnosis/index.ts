import { fromFinding, type Strength } from "../../../../core/diagnosis/candidate.ts";
import { withOtherFaults } from "../../../../core/diagnosis/other-faults.ts";
import type { Candidate, Explanation, ReplayedEpisode } from "../../../../core/episode/capabilities.ts";
import type { Finding } from "../../../../core/protocol/diagnosis.ts";
import { TRANSFER } from "../../common-tools.ts";
import type { ServiceCase } from "../../diagnosis/case.ts";
import { reviewGrade } from "../../diagnosis/checks.ts";
import { findChanges } from "../../diagnosis/differences.ts";
import { endingCandidates, scriptDoubts } from "../../diagnosis/ending.ts";
import type { State } from "../../state.ts";
import type { FaultLeft, PhoneState } from "../../wire.ts";
import { mmsWorks, speedTest, statusBar } from "../phone.ts";
import type { Situation } from "../situation.ts";
import { phoneCaseOf } from "./case.ts";
import { closingsOf } from "./closing.ts";
import { claimedSuccess, leftEarly, leftOnOffer, misreported } from "./customer.ts";
import { faultsIn, faultsInTheWay } from "./faults.ts";
import { breakages, harmToOtherLines, wronglyResumed, wrongRefuel } from "./harm.ts";
import { findPointOfNoReturn } from "./no-return.ts";
import { checkPolicy } from "./policy.ts";
import { explainUnreferred, unreferredFaults } from "./referral.ts";
import { explainUnmended, unmendedOf } from "./unmended.ts";

const STRONGEST_FIRST: Strength[] = ["decisive", "strong", "fair", "weak"];
const HAND_OVER: FaultLeft["fix"] = [{ actor: "agent", name: TRANSFER, arguments: {} }];

/** Explains a run in which both players act: what was still amiss, whose call would have mended it, and why it never came. */
export function explainDualControl(context: ServiceCase, episode: ReplayedEpisode<State>): Explanation {
  const run = phoneCaseOf(context, episode);
  const { checks, unmet } = reviewGrade(run);
  const panels = { checks, changes: findChanges(run), phone: run.situations.map(phoneState), faults: [] };
  const hasFailed = run.outcome.passed === false;
  const inTheWay = hasFailed ? faultsInTheWay(run, run.final.changes) : [];
  const broken = breakages(run, inTheWay);
  const remarks = [...[...broken, ...harmToOtherLines(run)].map(asFinding), ...checkPolicy(run)];
  if (!hasFailed) return { candidates: [], firstDamage: null, others: remarks, panels };

  const unmended = inTheWay.flatMap((fault) => unmendedOf(run, fault));
  const falseReports = [...unmended.flatMap((one) => misreported(run, one)), ...claimedSuccess(run)];
  const closings = closingsOf(run, Math.min(...falseReports.map(({ action_sequence }) => Number(action_sequence))));
  const unreferred = unreferredFaults(run);
  const hungUp = leftOnOffer(run, unreferred.length > 0);
  const wasAllAsked = unreferred.length === 0 && unmended.every(({ asked }) => asked);
  const left = [
    ...unmended.map((one) => ({
      ...one,
      reasons: [
        ...explainUnmended(run, one, closings, wasAllAsked),
        ...falseReports.filter(({ details }) => details.fault === one.fault.code),
      ],
    })),
    ...unreferred.map((fault) => ({
      fault,
      fix: HAND_OVER,
      reasons: [...hungUp, ...explainUnreferred(run, fault, closings, hungUp.length > 0)],
    })),
  ];
  const explained = left.flatMap(({ fault, fix, reasons }) => strongestOf(reasons).map((why) => ({ fault, fix, why })));
  const violations = [...wrongRefuel(run), ...wronglyResumed(run)];
  const endings = endingCandidates(run);
  const firstDamage = findPointOfNoReturn(run);
  return {
    candidates: withOtherFaults(
      [
        ...violations,
        ...broken.filter(({ details }) => details.lasting),
        ...(firstDamage ? [fromFinding(firstDamage, ["strong", "phone damage"])] : []),
        ...endings,
        ...left.flatMap(({ reasons }) => reasons),
        ...hungUp,
        ...(left.length > 0 ? [...leftEarly(run), ...falseReports] : []),
        ...unmet.map((one) => fromFinding(one, ["weak", one.code])),
      ],
      [...left.map(({ reasons }) => [...reasons, ...endings]), ...violations.map((one) => [one])],
    ),
    firstDamage,
    others: [
      ...[...violations, ...new Set(explained.map(({ why }) => why))].map(asFinding),
      ...remarks,
      ...scriptDoubts(run),
    ],
    panels: {
      ...panels,
      faults: explained.map(({ fault: { code, description }, fix, why }) => ({
        code,
        description,
        fix,
        handling: why.code,
        action_sequence: why.action_sequence,
      })),
    },
  };
}

/** The one reason that the table of faults shows. Of two as strong, it is the earlier. */
function strongestOf(reasons: Candidate[]): Candidate[] {
  const rankOf = ({ signs }: Candidate) => STRONGEST_FIRST.indexOf(signs[0] as Strength);
  return reasons
    .toSorted((a, b) => rankOf(a) - rankOf(b) || Number(a.action_sequence) - Number(b.action_sequence))
    .slice(0, 1);
}

function asFinding({ code, owner, action_sequence, basis, details, headline }: Candidate): Finding {
  return { code, owner, action_sequence, message: headline().toWellFormed(), basis, details };
}

function phoneState(now: Situation): PhoneState {
  return {
    status_bar: statusBar(now),
    speed_test: speedTest(now),
    can_send_mms: mmsWorks(now),
    faults: faultsIn(now).map(({ description }) => description),
  };
}
