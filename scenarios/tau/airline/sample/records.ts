import { keyedBy } from "../../sample.ts";

// Every person, flight and reservation here is made up.

const DAYS = [18, 19, 20, 21, 22, 23];

function flight(
  flight_number: string,
  route: string,
  times: string,
  economy: number,
  past: Record<string, string> = {},
) {
  const [[origin, destination], [departs, arrives]] = [route.split("-"), times.split("-")];
  const open = (day: number) => ({
    status: "available",
    available_seats: { basic_economy: 9, economy: 7, business: 4 },
    prices: { basic_economy: economy - 55, economy: economy + (day - 18) * 4, business: economy * 3 },
  });
  return {
    flight_number,
    origin,
    destination,
    scheduled_departure_time_est: `${departs}:00`,
    scheduled_arrival_time_est: `${arrives}:00`,
    dates: {
      ...Object.fromEntries(Object.entries(past).map(([date, status]) => [date, { status }])),
      ...Object.fromEntries(DAYS.map((day) => [`2024-05-${day}`, open(day)])),
    },
  };
}

const FLIGHTS = [
  flight("HAT901", "BOS-ORD", "07:00-09:30", 160),
  flight("HAT902", "BOS-ORD", "16:00-18:30", 135),
  flight("HAT903", "ORD-SEA", "11:00-15:30", 190),
  flight("HAT904", "ORD-BOS", "12:00-14:30", 150, { "2024-05-12": "cancelled" }),
  flight("HAT905", "DEN-MIA", "08:00-12:00", 175, { "2024-05-13": "landed" }),
  flight("HAT906", "MIA-DEN", "14:00-18:00", 180),
  flight("HAT907", "SFO-LAS", "09:00-10:30", 120),
];

const card = (id: string, brand: string, last_four: string) => ({ source: "credit_card", brand, last_four, id });
const funds = (source: string, id: string, amount: number) => ({ source, amount, id });

function customer(
  first_name: string,
  last_name: string,
  number: string,
  dob: string,
  membership: string,
  ...methods: { id: string }[]
) {
  const [first, last] = [first_name.toLowerCase(), last_name.toLowerCase()];
  return {
    id: `${first}_${last}_${number}`,
    name: { first_name, last_name },
    email: `${first}.${last}.${number}@example.com`,
    dob,
    payment_methods: keyedBy("id", methods),
    saved_passengers: [],
    membership,
  };
}

const CUSTOMERS = [
  customer(
    "Ines",
    "Carvalho",
    "4102",
    "1988-03-14",
    "gold",
    card("credit_card_4102001", "visa", "2209"),
    funds("certificate", "certificate_4102002", 100),
  ),
  customer(
    "Owen",
    "Pruitt",
    "5567",
    "1975-11-02",
    "regular",
    card("credit_card_5567001", "mastercard", "7741"),
    funds("gift_card", "gift_card_5567002", 180),
  ),
  customer("Hana", "Sato", "6230", "1993-07-21", "silver", card("credit_card_6230001", "visa", "5058")),
  customer("Caleb", "Voss", "7819", "1969-01-30", "regular", card("credit_card_7819001", "visa", "3376")),
];

interface Extras {
  insurance?: "yes";
  bags?: number;
  created_at?: string;
  companion?: { first_name: string; last_name: string; dob: string };
}

/** `legs` maps each flight number to its day in May 2024. */
function reservation(
  reservation_id: string,
  payment_id: string,
  cabin: string,
  legs: Record<string, number>,
  extras: Extras = {},
) {
  const { insurance = "no", bags = 0, created_at = "2024-05-03T10:00:00", companion } = extras;
  const owner = CUSTOMERS.find(({ payment_methods }) => payment_id in payment_methods);
  const passengers = [{ ...owner?.name, dob: owner?.dob }, ...(companion ? [companion] : [])];
  const price = cabin === "business" ? 420 : cabin === "economy" ? 140 : 85;
  const flights = FLIGHTS.filter(({ flight_number }) => flight_number in legs).map(
    ({ origin, destination, flight_number }) => ({
      origin,
      destination,
      flight_number,
      date: `2024-05-${legs[flight_number]}`,
      price,
    }),
  );
  const amount = (price * flights.length + (insurance === "yes" ? 30 : 0)) * passengers.length;
  return {
    reservation_id,
    user_id: owner?.id,
    origin: flights[0]?.origin,
    destination: flights[0]?.destination,
    flight_type: flights.length > 1 ? "round_trip" : "one_way",
    cabin,
    flights,
    passengers,
    payment_history: [{ payment_id, amount }],
    created_at,
    total_baggages: bags,
    nonfree_baggages: 0,
    insurance,
  };
}

const RESERVATIONS = [
  reservation("QK4T7A", "credit_card_4102001", "business", { HAT903: 20 }),
  reservation(
    "QK8M2D",
    "credit_card_4102001",
    "economy",
    { HAT904: 12 },
    { companion: { first_name: "Rui", last_name: "Carvalho", dob: "1986-09-09" } },
  ),
  reservation("ZP3W9B", "credit_card_5567001", "economy", { HAT901: 19 }, { bags: 1 }),
  reservation("ZP6H1E", "credit_card_5567001", "basic_economy", { HAT907: 21 }),
  reservation(
    "LN5R8C",
    "credit_card_6230001",
    "economy",
    { HAT906: 22 },
    { insurance: "yes", companion: { first_name: "Ken", last_name: "Sato", dob: "1991-02-17" } },
  ),
  reservation("LN7Y4F", "credit_card_6230001", "basic_economy", { HAT907: 23 }, { created_at: "2024-05-15T08:20:00" }),
  reservation("VB2J6G", "credit_card_7819001", "economy", { HAT902: 21 }),
  reservation("VB9X3H", "credit_card_7819001", "economy", { HAT905: 13, HAT906: 20 }),
];

export const TABLES = {
  flights: keyedBy("flight_number", FLIGHTS),
  reservations: keyedBy("reservation_id", RESERVATIONS),
  users: Object.fromEntries(
    CUSTOMERS.map(({ id, ...profile }) => [
      id,
      {
        ...profile,
        reservations: RESERVATIONS.filter(({ user_id }) => user_id === id).map((booking) => booking.reservation_id),
      },
    ]),
  ),
};
