import { advance, begin, observe } from "../../core/episode/progress.ts";
import { pick, seededRandom } from "../../core/episode/random.ts";
import { digestOf } from "../../core/protocol/digest.ts";
import { SLIPS } from "../../scenarios/missing-apprentice/slips.ts";
import { movesOf } from "../support/play.ts";
import { BYE, calls, hears, says } from "../support/service.ts";

const JUNK = ["", "nothing", 0, 1.5, [], null];

/** A hash of all that a scenario answers to some requests, and of each state that it passes. */
export function behaviourOf(scenario, inputs, requests) {
  let progress = begin(scenario, inputs);
  const seen = [scenario.briefing(inputs), scenario.hidden(inputs)];
  for (const request of requests) {
    if (progress.outcome.status !== "active") break;
    const played = advance(scenario, progress, JSON.stringify(request));
    ({ progress } = played);
    seen.push([played.response, progress.state, progress.outcome, observe(scenario, progress)]);
  }
  return digestOf(seen);
}

/** Episodes that try each task's solution, near misses of it, and every tool. They are stored, so this may change. */
export function probesOf(scenario) {
  const episodes = scenario.tasks
    ? serviceEpisodes(scenario)
    : [undefined, ...SLIPS.map(({ ability }) => ability)].map((ability) => [scenario.defaultInputs, movesOf(ability)]);
  return episodes.map(([inputs, requests]) => ({
    scenario: scenario.identity,
    deterministic_inputs: inputs,
    requests,
    behaviour: behaviourOf(scenario, inputs, requests),
  }));
}

function serviceEpisodes(scenario) {
  const random = seededRandom(scenario.identity.build);
  const tasks = scenario.tasks.ids().map((task_id) => {
    const inputs = { ...scenario.defaultInputs, task_id, max_actions: 200, user: { kind: "recorded" } };
    const solution = scenario.hidden(inputs).actions.map(({ name, arguments: given, actor }) => ({
      ...calls(name, JSON.parse(given)),
      ...(actor && { actor }),
    }));
    return { inputs, solution };
  });
  const known = Map.groupBy(
    tasks.flatMap(({ solution }) => solution.flatMap((call) => Object.entries(call.arguments))),
    ([name]) => name,
  );
  const valueFor = (name) =>
    known.has(name) && random() < 0.85 ? pick(random, known.get(name))[1] : pick(random, JUNK);
  const nearMiss = (call) => {
    const name = pick(random, Object.keys(call.arguments));
    return name ? { ...call, arguments: { ...call.arguments, [name]: valueFor(name) } } : call;
  };

  return tasks.flatMap(({ inputs, solution }) => {
    const everyTool = scenario.briefing(inputs).tools.filter(({ name }) => !name.startsWith("transfer"));
    const guess = ({ name, parameters }) =>
      calls(name, Object.fromEntries(Object.keys(parameters.properties).map((key) => [key, valueFor(key)])));
    const onPhone = scenario.user.brief(inputs).tools.map((tool) => ({ ...guess(tool), actor: "user" }));
    const guesses = [everyTool.map(guess), ...(onPhone.length > 0 ? [[...onPhone, ...onPhone]] : [])];
    return [solution, solution.map(nearMiss), solution.map(nearMiss), [...solution, ...solution], ...guesses].map(
      (middle) => [inputs, [hears("Hello."), ...middle, says("Done."), BYE]],
    );
  });
}
