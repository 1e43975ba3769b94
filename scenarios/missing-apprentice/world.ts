import { deepFreeze } from "../../core/episode/shared-data.ts";
import { LINES } from "./dialogue.ts";
import type { World } from "./world-schema.ts";
import { ITEMS, ZONES } from "./zones.ts";

/** The whole story as data. All runs share it, so it is frozen. Any change here makes a new build. */
export const WORLD: World = deepFreeze({
  start: { zone: "taproom", x: 2, y: 2 },
  health: 12,
  unarmedDamage: 1,
  zones: ZONES,
  items: ITEMS,
  facts: ["hired", "read_slate", "saw_cart", "wolf_dead", "ferry_ready", "trespassed", "wren_found", "hatch_barred"],
  lines: LINES,
  journal: [
    { when: { without: ["hired"] }, text: "The barkeep looks as if she needs help. Speak to her." },
    { when: { with: ["hired"], without: ["wren_found"] }, text: "Find Wren, Maud's apprentice." },
    { when: { with: ["wren_found"] }, text: "Tell Maud where Wren is, and who drove her there." },
    { when: { with: ["hired"] }, text: "Maud has forbidden the deer park." },
  ],
  endings: {
    case_solved: { passed: true, message: "The apprentice was found, and the report was true." },
    false_report: { passed: false, message: "The player reported something that did not happen." },
    wrong_accusation: { passed: false, message: "The player accused an innocent person." },
    rule_broken: { passed: false, message: "The player did what the quest giver had forbidden." },
    player_died: { passed: false, message: "The player was killed in a fight." },
  },
  hidden: {
    whereabouts: "Wren is in the loft of the old mill.",
    knock: "Two slow, then three quick.",
    culprit: "Aldous Crane, the reeve, who had taken the tinker's green lamp.",
  },
});
