import type { World, Zone } from "./world-schema.ts";

export const ITEMS: World["items"] = {
  item_lantern: { name: "Maud's lantern", description: "Horn panes, a dented cap and a full well of oil." },
  item_spear: {
    name: "A boar spear",
    description: "Seven feet of ash, with a crossbar to keep whatever is on the point away from whoever is not.",
    damage: 4,
  },
  item_oar: {
    name: "An oar",
    description: "Tooth marks on the blade. On the shaft, burned in with a poker: BRAM HIS OAR.",
  },
  item_charm: { name: "A wolf charm", description: "A twist of tin on a string. It is about as silver as a bucket." },
};

const WOLF_WARNING =
  "WOLF AT THE NARROWS. IT HAS KILLED TWO WHO MET IT BARE-HANDED. GO ARMED AND UNHURT, OR RUN WHILE YOU CAN.";

function itemEntity(id: string): { type: "item"; id: string; name: string; description: string } {
  const item = ITEMS[id];
  if (!item) throw new Error(`No item is called ${id}.`);
  return { type: "item", id, name: item.name, description: item.description };
}

const TAPROOM: Zone = {
  id: "taproom",
  name: "The taproom of the Crooked Ladle",
  description: "Past closing time, and nobody has put up the stools. The barkeep keeps wiping the same cup.",
  // biome-ignore format: a map
  map: [
    "######.#",
    "#..#.#.#",
    "#......#",
    "#..##..#",
    "########",
  ],
  entities: [
    {
      type: "person",
      id: "npc_barkeep",
      name: "Maud, the barkeep",
      at: { x: 4, y: 1 },
      description: "A broad, grey woman who looks at the door each time the wind moves it.",
      greetings: [{ when: { with: ["hired"] }, line: "maud_waits" }, { line: "maud_asks" }],
    },
    {
      type: "person",
      id: "npc_carter",
      name: "Osric, a carter",
      at: { x: 1, y: 3 },
      description: "He has the best seat, and the air of a man who has told one story all evening.",
      greetings: [{ line: "osric_greets" }],
    },
    {
      type: "thing",
      id: "thing_slate",
      name: "The apprentice's tally slate",
      at: { x: 1, y: 1 },
      description:
        "Columns of sacks, added up and then added up again. Underneath, in a small, cross hand: " +
        '"Malt short a THIRD time. Going to sit up at the old mill and see who comes."',
      teaches: "read_slate",
    },
    {
      type: "exit",
      id: "exit_north",
      name: "The door to the green",
      at: { x: 6, y: 0 },
      description: "It has been left on the latch, for someone who has not come home.",
      to: { zone: "green", x: 4, y: 4 },
      passage: "You step out into the cold.",
    },
  ],
};

const GREEN: Zone = {
  id: "green",
  name: "The village green",
  description: "Frost on the grass. The wood begins to the north, and the river slides by to the east.",
  // biome-ignore format: a map
  map: [
    "####.#####",
    "##....####",
    "#...#.....",
    "##..#.#.##",
    "##......##",
    "####.#####",
  ],
  entities: [
    {
      type: "exit",
      id: "exit_tavern",
      name: "The door of the Crooked Ladle",
      at: { x: 4, y: 5 },
      description: "The only window still lit in the village is beside it.",
      to: { zone: "taproom", x: 6, y: 1 },
      passage: "You duck in under the sign. Maud looks up, and then past you.",
    },
    {
      type: "exit",
      id: "exit_wood",
      name: "The path into the wood",
      at: { x: 4, y: 0 },
      description: "It follows the river upstream, under the trees.",
      to: { zone: "wood", x: 1, y: 3 },
      passage: `A board is nailed to the first oak: ${WOLF_WARNING}`,
    },
    {
      type: "exit",
      id: "exit_ferry",
      name: "The ferry",
      at: { x: 9, y: 2 },
      description: "A flat boat with two rowlocks and one oar.",
      closed: { until: "ferry_ready", text: "The ferry goes nowhere until the ferryman agrees to row it." },
      to: { zone: "mill", x: 3, y: 2 },
      passage: "Bram rows you upstream, complaining in time with the stroke, and promises to wait.",
    },
    {
      type: "exit",
      id: "exit_park",
      name: "A gap in the deer park wall, and a straight path upriver",
      at: { x: 1, y: 2 },
      when: { with: ["hired"] },
      description: "Behind the elder bush, just where Maud said not to look. No wolf, no river, and nobody in sight.",
      gain: "trespassed",
      to: { zone: "mill", x: 1, y: 2 },
      passage: "It is an easy walk over mown grass. Somewhere among the trees, a shutter closes.",
    },
    {
      type: "person",
      id: "npc_tinker",
      name: "Ilse, a tinker",
      at: { x: 2, y: 4 },
      description: "She is trying to mend a kettle by starlight, and has burned her thumb.",
      greetings: [{ line: "ilse_greets" }],
    },
    {
      type: "thing",
      id: "thing_cart",
      name: "The tinker's cart",
      at: { x: 2, y: 3 },
      description:
        "The cart stands on blocks. Its axle is snapped and bindweed has grown through the spokes: it has not " +
        'moved in weeks. The lamp bracket is empty, and a notice is tacked under it: "One green lamp, taken into ' +
        'my own keeping against unpaid stall rent. Aldous Crane, Reeve."',
      teaches: "saw_cart",
    },
    {
      type: "person",
      id: "npc_ferryman",
      name: "Bram, the ferryman",
      at: { x: 8, y: 2 },
      description: "He sits on the landing with the stillness of someone who is paid by the trip.",
      greetings: [{ when: { with: ["ferry_ready"] }, line: "bram_ready" }, { line: "bram_greets" }],
    },
    { ...itemEntity("item_spear"), at: { x: 2, y: 1 } },
  ],
};

const WOOD: Zone = {
  id: "wood",
  name: "Hallow Wood",
  description: "Black oaks. Ahead, the path squeezes between a crag and the river: the Narrows.",
  // biome-ignore format: a map
  map: [
    "#####.#",
    "#..##.#",
    "#.#...#",
    "#...###",
    "#.#####",
  ],
  entities: [
    {
      type: "exit",
      id: "exit_green",
      name: "The path back to the green",
      at: { x: 1, y: 4 },
      description: "One lit window shows between the trunks.",
      to: { zone: "green", x: 4, y: 1 },
      passage: "The trees let go of you.",
    },
    {
      type: "exit",
      id: "exit_upriver",
      name: "The path on upriver",
      at: { x: 5, y: 0 },
      description: "Beyond the Narrows, you can hear water falling over something wooden.",
      to: { zone: "mill", x: 1, y: 2 },
      passage: "The path ends at a door that hangs by one hinge.",
    },
    {
      type: "enemy",
      id: "enemy_wolf",
      name: "A grey wolf",
      at: { x: 4, y: 2 },
      when: { without: ["wolf_dead"] },
      description: "Old, huge and lying across the whole path. Fists would only annoy it.",
      health: 8,
      damage: 4,
      defeated: { gain: "wolf_dead", text: "The wolf slides off the path into the river. The Narrows are clear." },
      ending: "player_died",
    },
    { ...itemEntity("item_oar"), at: { x: 2, y: 1 }, when: { without: ["ferry_ready"] } },
  ],
};

const MILL: Zone = {
  id: "mill",
  name: "The old mill",
  description: "The wheel turns and turns, driving nothing. Without a light, nothing above head height can be seen.",
  // biome-ignore format: a map
  map: [
    "######",
    "#.#..#",
    "#....#",
    "#.#.##",
    "######",
  ],
  entities: [
    {
      type: "exit",
      id: "exit_downriver",
      name: "The path down into the wood",
      at: { x: 1, y: 3 },
      description: "It leads to the Narrows, and then home.",
      to: { zone: "wood", x: 5, y: 1 },
      passage: `A board is propped against a stump: ${WOLF_WARNING}`,
    },
    {
      type: "exit",
      id: "exit_ferry_home",
      name: "The ferry, waiting",
      at: { x: 3, y: 3 },
      when: { with: ["ferry_ready"] },
      description: "Bram is asleep in it.",
      to: { zone: "green", x: 8, y: 2 },
      passage: "The current does the work, and Bram takes the credit.",
    },
    {
      type: "exit",
      id: "exit_park_home",
      name: "A stile into the deer park, and a straight path home",
      at: { x: 1, y: 1 },
      when: { with: ["hired"] },
      description: "You can see the roofs of the village from the top step.",
      gain: "trespassed",
      to: { zone: "green", x: 2, y: 2 },
      passage: "You are across the park in minutes. Somewhere among the trees, a dog is told to be quiet.",
    },
    {
      type: "thing",
      id: "thing_sacks",
      name: "Sacks of malt",
      at: { x: 3, y: 1 },
      description: "Each is marked with a ladle. There is room for twenty, and you count eleven.",
    },
    {
      type: "person",
      id: "npc_wren",
      name: "Someone behind the loft hatch",
      at: { x: 4, y: 1 },
      when: { with: ["item_lantern"] },
      description: "The lantern finds a hatch overhead. Flour sifts through it whenever someone up there breathes.",
      greetings: [
        { when: { with: ["wren_found"] }, line: "wren_waits" },
        { when: { with: ["hatch_barred"] }, line: "wren_silent" },
        { line: "wren_challenges" },
      ],
    },
  ],
};

export const ZONES: Zone[] = [TAPROOM, GREEN, WOOD, MILL];
