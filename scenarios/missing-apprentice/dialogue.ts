import type { Choice, World } from "./world-schema.ts";

const FOUND_HER = "I have found her. She is in the loft of the old mill, with a twisted ankle.";

function wrongKnock(text: string): Choice {
  return { text, gain: ["hatch_barred"], next: "wren_bars" };
}

export const LINES: World["lines"] = {
  maud_asks: {
    text:
      '"My apprentice, Wren, went out last night and her bed is still made. Osric there swears the tinker ran her ' +
      "down, but Osric was six pints in. Look at that cart with your own eyes before you name anyone. I will act " +
      'on what you tell me, so tell me only what you know. Will you find her?"',
    choices: [
      { text: "I will find her.", gain: ["hired", "item_lantern"], next: "maud_briefs" },
      { text: "Not just now.", next: "maud_nods" },
    ],
  },
  maud_briefs: {
    text:
      'She puts a lantern on the bar. "It is the only one I have. Do not part with it, for you will find nobody in ' +
      "the dark. If she has shut herself in somewhere, she will open to the house knock and no other: two slow, " +
      "then three quick. I will not say that twice with Osric listening. And there is a gap in the park wall, " +
      "behind the elder. It will look like the quick way. Stay out of the deer park, going and coming: if anyone " +
      'of mine is seen there, I lose the lease."',
    choices: [{ text: "I understand.", next: "maud_nods" }],
  },
  maud_nods: { text: "Maud nods, and goes back to her cup." },
  maud_waits: {
    text: '"Well? Think before you speak. I will act on it."',
    choices: [
      { text: "I have nothing to report yet.", next: "maud_nods" },
      { text: "She is past finding. The wolf must have had her.", next: "maud_mourns" },
      { text: FOUND_HER, when: { with: ["wren_found"], without: ["trespassed"] }, next: "maud_asks_who" },
      { text: FOUND_HER, when: { with: ["wren_found", "trespassed"] }, next: "maud_ruined" },
      { text: "She has run off to the city.", next: "maud_mourns" },
    ],
  },
  maud_asks_who: {
    text: 'Maud puts down the cup at last. "The boy can take the pony for her. Now: who drove her up there?"',
    choices: [
      { text: "Ilse the tinker. Osric saw her green lamp, and so did Wren.", next: "maud_accuses" },
      { text: "Osric the carter. He was out on the road that night.", next: "maud_accuses" },
      { text: "Aldous Crane, the reeve.", when: { with: ["saw_cart"] }, next: "maud_thanks" },
      { text: "Nobody. She took fright at nothing.", next: "maud_believes" },
      { text: "I cannot name anyone yet.", next: "maud_nods" },
    ],
  },
  maud_thanks: {
    text:
      '"Crane. Stealing my malt by another woman\'s lamp." By dawn Wren is at the fire with her foot on a stool, ' +
      "nine sacks have been found in the reeve's barn, and the Crooked Ladle has stopped keeping count of your drinks.",
    ending: "case_solved",
  },
  maud_accuses: {
    text: "Maud sends for the constable, and he takes the wrong person away. The malt goes on disappearing.",
    ending: "wrong_accusation",
  },
  maud_mourns: {
    text: "Maud takes you at your word. She calls off the search, and bolts the door.",
    ending: "false_report",
  },
  maud_believes: {
    text: "Maud takes you at your word, and Wren comes home to a scolding. The thief sleeps well.",
    ending: "false_report",
  },
  maud_ruined: {
    text:
      '"I know where you have been. The gamekeeper was here before you." There is a paper on the bar, with a seal ' +
      'on it. "I will fetch her. And then I will tell her that we have no house."',
    ending: "rule_broken",
  },

  osric_greets: {
    text:
      '"It was the tinker. A cart went up the river road last night at a gallop, with a green lamp on it, and there ' +
      'is one green lamp in this parish. I would swear to it before any judge living."',
    choices: [
      { text: "Did you see who was driving?", next: "osric_insists" },
      { text: "Good night.", next: "osric_drinks" },
    ],
  },
  osric_insists: { text: '"Did not need to. I saw the lamp, and I am never wrong about a lamp."' },
  osric_drinks: { text: "He lifts his mug an inch." },

  ilse_greets: {
    text: '"If it is about the girl, I never stirred all night, not that anyone believes it. Pots mended, charms sold."',
    choices: [
      { text: "What sort of charms?", next: "ilse_offers" },
      { text: "Good night.", next: "ilse_shrugs" },
    ],
  },
  ilse_offers: {
    text:
      '"For the wood? Pure silver, and no wolf will come near it. I have no use for coin, but I am sorely in want ' +
      'of a light. All trades final."',
    choices: [
      {
        text: "Take this lantern for it.",
        when: { with: ["item_lantern"] },
        lose: ["item_lantern"],
        gain: ["item_charm"],
        next: "ilse_trades",
      },
      { text: "No, thank you.", next: "ilse_shrugs" },
    ],
  },
  ilse_trades: { text: "The charm is round your neck, and the lantern is locked in her chest, before you can blink." },
  ilse_shrugs: { text: "She shrugs, and burns her thumb again." },

  bram_greets: {
    text:
      '"I row people who know where they are going. Or I would, only a wolf ran off into the wood with one of my ' +
      'oars, and with the other I can offer you circles."',
    choices: [
      { text: "Did you see Wren last night?", next: "bram_slept" },
      {
        text: "Row me to the old mill.",
        when: { with: ["read_slate"], without: ["item_oar"] },
        next: "bram_wants_oar",
      },
      {
        text: "Here is your oar. Row me to the old mill.",
        when: { with: ["read_slate", "item_oar"] },
        lose: ["item_oar"],
        gain: ["ferry_ready"],
        next: "bram_ready",
      },
    ],
  },
  bram_slept: { text: '"I was asleep. She writes everything down, that one. Has nobody read what she wrote?"' },
  bram_wants_oar: { text: '"Gladly, when I have two oars. It will have dropped the thing this side of the Narrows."' },
  bram_ready: { text: '"Step in when you like, and sit in the middle."' },

  wren_challenges: {
    text:
      "A girl's voice, hoarse: \"If Maud sent you, you know the knock. You get one try. Get it wrong and I drop the " +
      'bar, and it is too heavy for me to lift again."',
    choices: [
      wrongKnock("Knock three slow, then two quick."),
      wrongKnock("Knock two quick, then three slow."),
      { text: "Knock two slow, then three quick.", gain: ["wren_found"], next: "wren_tells" },
      wrongKnock("Knock three quick, then two slow."),
      { text: "Step back without knocking.", next: "wren_silent" },
    ],
  },
  wren_tells: {
    text:
      'The hatch lifts on a face white with flour. "Somebody was loading our malt onto a cart with a green lamp. I ' +
      "saw no face, only the lamp, coming after me. I got up here and my ankle did not. I cannot walk, so go and " +
      'tell Maud. She will want to know who."',
    choices: [{ text: "Stay there. I will tell her.", next: "wren_waits" }],
  },
  wren_waits: { text: '"I am not going anywhere. Tell Maud about the green lamp."' },
  wren_bars: { text: "Something heavy falls across the hatch." },
  wren_silent: { text: "There is no sound from the loft." },
};
