import { ceilingKey, chancesOf, rank, USUAL_CEILING } from "../../core/diagnosis/ranker.ts";
import { GUESS_BELOW } from "../../core/protocol/diagnosis.ts";

/** What a sign is worth until labelled runs say otherwise. Any other starts at 0. */
const PRIOR = {
  decisive: 6,
  strong: 2,
  fair: 0,
  weak: -2,
  "after the point of no return": -4,
  "after a strong candidate": -1,
  // No labelled run has a scripted customer, so this one stays as it is.
  "a script played the customer": 3.6,
};
/** How hard each weight is pulled toward its prior, in runs' worth of evidence. */
const PULL = 3;
/** A step that the label also accepts is worth this much of the labelled one. */
const ALSO = 0.15;
/** How hard a ceiling is pulled toward the usual one, in tasks' worth of evidence. */
const CEILING_PULL = 4;
const [ROUNDS, STEP] = [400, 0.3];

/**
 * Fits the ranker's weights to `[{placed, steps, stepOf, label, task}]`, where `steps` has each candidate's position in its file. It
 * maximises the chance given to the labelled action and owner, or to "none of them" if no candidate has both.
 */
export function fitWeights(examples) {
  const weights = { ...PRIOR };
  const squares = {};
  const prepared = examples.map(({ placed, steps, label }) => {
    const credit = (step) => (step === label.step ? 1 : label.also.includes(step) ? ALSO : 0);
    const worth = placed.map(({ candidate }, index) => (candidate.owner === label.owner ? credit(steps[index]) : 0));
    return { placed, worth, none: Math.max(...worth, 0) === 1 ? 0 : 1 };
  });
  for (let round = 0; round < ROUNDS; round++) {
    const slope = {};
    for (const { placed, worth, none } of prepared) {
      const chances = chancesOf(placed, weights);
      const rest = 1 - chances.reduce((total, chance) => total + chance, 0);
      const right = chances.reduce((total, chance, index) => total + chance * worth[index], rest * none);
      for (const [index, { signs }] of placed.entries())
        for (const sign of signs) slope[sign] = (slope[sign] ?? 0) + chances[index] * (worth[index] / right - 1);
    }
    // AdaGrad, since some signs are in every run and some in a few.
    for (const sign of Object.keys(slope)) {
      const step = slope[sign] - PULL * ((weights[sign] ?? 0) - (PRIOR[sign] ?? 0));
      squares[sign] = (squares[sign] ?? 1e-6) + step ** 2;
      weights[sign] = (weights[sign] ?? 0) + (STEP * step) / Math.sqrt(squares[sign]);
    }
  }
  const rounded = Object.entries(weights).map(([sign, weight]) => [sign, Math.round(weight * 10) / 10]);
  return Object.fromEntries(
    [...rounded.filter(([, weight]) => weight !== 0), ...fitCeilings(examples, weights)].sort(([a], [b]) =>
      a < b ? -1 : 1,
    ),
  );
}

/** How often each kind was right when it led as more than a guess. The runs of one task count as one. */
function fitCeilings(examples, weights) {
  const led = examples.flatMap(({ placed, stepOf, label, task }) => {
    const [cause] = rank(placed, weights);
    const isRight = stepOf(cause) === label.step && cause.owner === label.owner;
    return cause.confidence >= GUESS_BELOW ? { key: ceilingKey(cause), task, isRight } : [];
  });
  return [...Map.groupBy(led, ({ key }) => key)].map(([key, runs]) => {
    const tasks = [...Map.groupBy(runs, ({ task }) => task).values()];
    const right = tasks.reduce((total, own) => total + own.filter(({ isRight }) => isRight).length / own.length, 0);
    const ceiling = (right + CEILING_PULL * USUAL_CEILING) / (tasks.length + CEILING_PULL);
    return [key, Math.round(100 * Math.max(ceiling, GUESS_BELOW)) / 100];
  });
}
