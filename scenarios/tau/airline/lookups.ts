import type { Database } from "../database.ts";
import { dumps } from "../python/json.ts";
import { asDict, asText, at, type Dict, dict, find, str, type Value } from "../python/values.ts";
import { fail, type Tool, text, tool } from "../tool.ts";

export const RESERVATION_ID = text("The reservation's id, of six letters and digits.");
export const ORIGIN = text("The code of the airport to leave from, such as BOS.");
export const DESTINATION = text("The code of the airport to arrive at, such as SEA.");
export const DATE = text("The day of departure, as YYYY-MM-DD.");

const AIRPORTS = dict({
  SFO: "San Francisco",
  JFK: "New York",
  LAX: "Los Angeles",
  ORD: "Chicago",
  DFW: "Dallas",
  DEN: "Denver",
  SEA: "Seattle",
  ATL: "Atlanta",
  MIA: "Miami",
  BOS: "Boston",
  PHX: "Phoenix",
  IAH: "Houston",
  LAS: "Las Vegas",
  MCO: "Orlando",
  EWR: "Newark",
  CLT: "Charlotte",
  MSP: "Minneapolis",
  DTW: "Detroit",
  PHL: "Philadelphia",
  LGA: "LaGuardia",
});

const route = (flight: Dict) => ({
  origin: asText(at(flight, "origin")),
  destination: asText(at(flight, "destination")),
  departs: asText(at(flight, "scheduled_departure_time_est")),
  arrives: asText(at(flight, "scheduled_arrival_time_est")),
});

/** These options cover where the tools behave differently in τ-bench and τ²-bench. */
export interface LookupOptions {
  /** Formats the list of airports, given a map from airport code to city. */
  showAirports(cities: Dict): Value;
  /** Formats one flight in a search's result. */
  showOffer(offer: Dict): Dict;
  /**
   * The one-stop search skips an unavailable first leg before it works out the next day, a step that fails on a
   * malformed date.
   */
  checksFirstLegEarly: boolean;
  /** A second leg on the next day shows that day's seats and fares. Otherwise it shows those of the first leg's day. */
  datesOvernightLeg: boolean;
}

export const airlineLookups = (options: LookupOptions): Tool[] => [
  tool({
    name: "get_reservation_details",
    kind: "read",
    description: "Look up a reservation: its flights, cabin, passengers, bags, insurance and payments.",
    parameters: { reservation_id: RESERVATION_ID },
    // τ-bench says "user not found" here, although it is the reservation that is missing.
    run: (db, { reservation_id }) =>
      db.text("reservations", reservation_id) ?? fail("user not found", `Reservation ${str(reservation_id)} not found`),
  }),
  tool({
    name: "list_all_airports",
    kind: "read",
    description: "List every airport's code and city.",
    parameters: {},
    run: () => dumps(options.showAirports(AIRPORTS)),
  }),
  tool({
    name: "search_direct_flight",
    kind: "read",
    description: "Find the direct flights that can be booked on a day, with their times, seats and fares.",
    parameters: { origin: ORIGIN, destination: DESTINATION, date: DATE },
    run(db, { origin, destination, date }) {
      const flights = flightsFrom(db, origin).filter(([, flight]) => flight.destination === destination);
      const open = flights.map(([id]) => flightOf(db, id)).filter((flight) => isAvailable(flight, date));
      return dumps(open.map((flight) => offer(flight, date, options)));
    },
  }),
  tool({
    name: "search_onestop_flight",
    kind: "read",
    description:
      "Find the pairs of flights with one stop that can be booked on a day, with their times, seats and fares.",
    parameters: { origin: ORIGIN, destination: DESTINATION, date: DATE },
    run(db, { origin, destination, date }) {
      const pairs: Value[] = [];
      for (const [firstId, { destination: stop, arrives }] of flightsFrom(db, origin)) {
        if (options.checksFirstLegEarly && !isAvailable(flightOf(db, firstId), date)) continue;
        for (const [secondId, { departs }] of flightsFrom(db, stop).filter(
          ([, to]) => to.destination === destination,
        )) {
          const secondDate = arrives.includes("+1") ? dayAfter(date) : date;
          // As upstream, the times are compared as plain text, with any "+1" (next day) suffix left on.
          if (arrives > departs) continue;
          const [first, second] = [flightOf(db, firstId), flightOf(db, secondId)];
          if (!isAvailable(first, date) || !isAvailable(second, secondDate)) continue;
          const onward = offer(second, options.datesOvernightLeg ? secondDate : date, options);
          pairs.push([offer(first, date, options).set("date", date), onward.set("date", secondDate)]);
        }
      }
      return dumps(pairs);
    },
  }),
];

function flightsFrom(db: Database, origin: Value): [string, ReturnType<typeof route>][] {
  return db.scan("flights", route).filter(([, flight]) => flight.origin === origin);
}

function flightOf(db: Database, id: string): Dict {
  return asDict(db.read("flights", id) ?? null);
}

function isAvailable(flight: Dict, date: Value): boolean {
  const day = find(asDict(at(flight, "dates")), date);
  return day !== undefined && at(day, "status") === "available";
}

function offer(flight: Dict, date: Value, { showOffer }: LookupOptions): Dict {
  const offered = new Map([
    ...[...flight].filter(([field]) => field !== "dates"),
    ...asDict(at(flight, "dates", date)),
  ]);
  return showOffer(offered);
}

export function dayOf(db: Database, number: Value, date: Value): { flight: Dict; day: Value } {
  const flight = db.read("flights", number) ?? fail(`flight ${str(number)} not found`);
  const day = find(asDict(at(flight, "dates")), date) ?? fail(`flight ${number} not found on date ${str(date)}`);
  return { flight, day };
}

export function userNotFound(id: Value): never {
  return fail("user not found", `User ${str(id)} not found`);
}

/** As upstream, the result is always in May 2024, and its day has no leading zero. */
function dayAfter(date: Value): string {
  const day = asText(date).slice(-2);
  return /^\s*[+-]?\d+\s*$/.test(day) ? `2024-05-${Number(day) + 1}` : fail("the date does not end in a day");
}
