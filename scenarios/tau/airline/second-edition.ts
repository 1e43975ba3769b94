import { secondEditionOf } from "../editions/amend.ts";
import { asDict, asText, at, dict } from "../python/values.ts";
import {
  among,
  each,
  eachValue,
  fields,
  integral,
  kept,
  leading,
  nullable,
  number,
  real,
  string,
  whole,
} from "../shapes.ts";
import { text, tool } from "../tool.ts";
import { CABINS } from "./changes.ts";
import { airline, airlineTools } from "./index.ts";
import { DATE, dayOf } from "./lookups.ts";
import { airlineRules, FREE_BAGS } from "./rules.ts";

// This file holds everything that the second edition (τ²-bench) adds to airline or does differently.

const flights = each(fields({ flight_number: string, date: string }));
const passengers = each(fields({ first_name: string, last_name: string, dob: string }));

const Booking = fields({
  origin: string,
  destination: string,
  flight_type: among("round_trip", "one_way"),
  cabin: among(...CABINS),
  total_baggages: whole,
  nonfree_baggages: whole,
  insurance: among("yes", "no"),
});
const Offer = fields(
  "flight_number",
  "origin",
  "destination",
  "status",
  "scheduled_departure_time_est",
  "scheduled_arrival_time_est",
  "date",
  "available_seats",
  "prices",
);

const tools = airlineTools({
  showAirports: (cities) => [...cities].map(([iata, city]) => dict({ iata, city })),
  showOffer: (offer) => asDict(Offer(offer)),
  checksFirstLegEarly: true,
  datesOvernightLeg: true,
  overwritesLastBooking: false,
  checkBooking: (given) => asDict(Booking(given)),
  tracksSeats: true,
  storesCabin: true,
  certificateAmount: (given) => ({ stored: number(given), shown: integral(given) }),
});

const getFlightStatus = tool({
  name: "get_flight_status",
  kind: "read",
  description: "Tell whether a flight on a day is available, on time, flying, landed, delayed or cancelled.",
  parameters: { flight_number: text("Such as HAT001."), date: DATE },
  run: (db, { flight_number, date }) => asText(at(dayOf(db, flight_number, date).day, "status")),
});

export const secondAirline = secondEditionOf(airline, {
  revision: "airline/tau2/2026-12-25",
  tools: [...tools, getFlightStatus],
  rules: airlineRules({ ...FREE_BAGS, gold: [2, 3, 4] }),
  arguments: {
    book_reservation: { flights, passengers, payment_methods: each(fields({ payment_id: string, amount: whole })) },
    update_reservation_flights: { flights },
    update_reservation_passengers: { passengers },
  },
  shapes: {
    flights: kept,
    users: fields(
      "user_id",
      "name",
      { address: nullable(fields("address1", "address2", "city", "country", "state", "zip")) },
      "email",
      "dob",
      { payment_methods: eachValue(leading(["source", "id"], { amount: real })) },
      "saved_passengers",
      "membership",
      "reservations",
    ),
    reservations: fields(
      "reservation_id",
      "user_id",
      "origin",
      "destination",
      "flight_type",
      "cabin",
      { flights: each(fields("flight_number", "origin", "destination", "date", "price")) },
      "passengers",
      { payment_history: each(fields("payment_id", { amount: integral })) },
      "created_at",
      "total_baggages",
      "nonfree_baggages",
      "insurance",
      "status",
    ),
  },
});
