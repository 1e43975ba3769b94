import type { Database } from "../database.ts";
import { add, less, multiply, type Numeric, subtract, sum } from "../python/arithmetic.ts";
import { dumps, loads } from "../python/json.ts";
import {
  asDict,
  asList,
  asNumber,
  asText,
  at,
  type Dict,
  dict,
  equal,
  find,
  items,
  str,
  type Value,
} from "../python/values.ts";
import { FatalToolError, fail, integer, listOf, objectOf, oneOf, type Tool, text, tool } from "../tool.ts";
import { DATE, DESTINATION, dayOf, ORIGIN, RESERVATION_ID, userNotFound } from "./lookups.ts";

// Each tool makes its checks in τ-bench's order and words, and keeps its quirks, since grades depend on them.

export const NOW = "2024-05-15T15:00:00";
export const CABINS = ["basic_economy", "economy", "business"];
const BAG_DOLLARS = 50n;
const INSURANCE_DOLLARS = 30n;
const NEW_RESERVATION_IDS = ["HATHAT", "HATHAU", "HATHAV"];
const NEW_CERTIFICATE_IDS = ["certificate_3221322", "certificate_3221323", "certificate_3221324"];

const USER_ID = text("The customer's id.");
const CABIN = oneOf(CABINS, "The same for every passenger and flight.");
const LEG = objectOf({ flight_number: text("Such as HAT001."), date: DATE });
const PASSENGERS = listOf(
  objectOf({ first_name: text("As on their ID."), last_name: text("As on their ID."), dob: text("As YYYY-MM-DD.") }),
  "Everyone who flies.",
);
const BAGS = {
  total_baggages: integer("All checked bags, of all passengers."),
  nonfree_baggages: integer("How many of those are over the free allowance."),
};
const PAYMENT_ID = text("The customer's credit card or gift card that pays or gets the difference.");

/** These options cover where the tools behave differently in τ-bench and τ²-bench. */
export interface ChangeOptions {
  /** Once the ids for new reservations are used up, a booking overwrites the last one, and is not refused. */
  overwritesLastBooking: boolean;
  /** Checks some of a booking's fields, and returns them as they are to be stored. The rest are stored as given. */
  checkBooking(given: Dict): Dict;
  /** A booking takes seats from its flights. */
  tracksSeats: boolean;
  /** A change of cabin is stored on the reservation. Otherwise it is charged for, but the old cabin stays. */
  storesCabin: boolean;
  /** Converts a certificate's amount to the value that is stored and the value that the tool's reply shows. */
  certificateAmount(given: Value): { stored: Value; shown: Value };
}

export const airlineChanges = (options: ChangeOptions): Tool[] => [
  tool({
    name: "book_reservation",
    kind: "write",
    topic:
      /\b(?:re)?book\b|\bfly\b|\bnew (?:booking|reservation|flight|trip)|booking (?:details|summary)|(?:with|confirm) (?:the|this|your) booking/i,
    description: "Book a trip, and charge for it. The customer must confirm first.",
    parameters: {
      user_id: USER_ID,
      origin: ORIGIN,
      destination: DESTINATION,
      flight_type: oneOf(["one_way", "round_trip"], "The kind of trip."),
      cabin: CABIN,
      flights: listOf(LEG, "Every flight of the trip, in order."),
      passengers: PASSENGERS,
      payment_methods: listOf(
        objectOf({
          payment_id: text("One of the customer's."),
          amount: { type: "number", description: "In dollars." },
        }),
        "The amounts must add up to the total price.",
      ),
      ...BAGS,
      insurance: oneOf(["yes", "no"], "Whether to buy travel insurance for all passengers."),
    },
    run(db, given) {
      const { user_id, cabin, flights, passengers, payment_methods, total_baggages, nonfree_baggages, insurance } =
        given;
      const user = db.edit("users", user_id) ?? userNotFound(user_id);
      const free = NEW_RESERVATION_IDS.find((id) => db.text("reservations", id) === undefined);
      const reservation_id = free ?? (options.overwritesLastBooking ? "HATHAV" : fail("too many reservations"));
      const checked = options.checkBooking(dict(given));
      const fares = items(flights).map((leg) => multiply(priceLeg(db, leg, cabin, passengers), countOf(passengers)));
      const insured = insurance === "yes" ? INSURANCE_DOLLARS * countOf(passengers) : 0n;
      charge(user, items(payment_methods), sum([...fares, insured, multiply(BAG_DOLLARS, nonfree_baggages)]));

      for (const leg of options.tracksSeats ? items(flights) : []) takeSeats(db, leg, cabin, countOf(passengers));
      const { origin, destination, flight_type } = given;
      const reservation = dict({
        reservation_id,
        user_id,
        origin,
        destination,
        flight_type,
        cabin,
        flights,
        passengers,
        payment_history: payment_methods,
        created_at: NOW,
        total_baggages,
        nonfree_baggages,
        insurance,
        ...Object.fromEntries(checked),
      });
      db.put("reservations", reservation_id, reservation);
      asList(at(user, "reservations")).push(reservation_id);
      return db.show("reservations", reservation);
    },
  }),

  tool({
    name: "cancel_reservation",
    kind: "write",
    topic: /cancel|refund/i,
    description:
      "Cancel a whole reservation, and refund it. It does not check the policy. The customer must confirm first.",
    parameters: { reservation_id: RESERVATION_ID },
    run(db, { reservation_id }) {
      const reservation = reservationOf(db, reservation_id);
      const history = asList(at(reservation, "payment_history"));
      const refund = (entry: Value) =>
        dict({ payment_id: at(entry, "payment_id"), amount: -asNumber(at(entry, "amount")) });
      history.push(...history.map(refund));
      return db.show("reservations", reservation.set("status", "cancelled"));
    },
  }),

  tool({
    name: "send_certificate",
    kind: "write",
    topic: /certificate|compensat|voucher|gesture|delay/i,
    needsNoConsent: true,
    description: "Give a customer a travel certificate as compensation. It does not check the policy.",
    parameters: { user_id: USER_ID, amount: { type: "number", description: "In dollars." } },
    run(db, { user_id, amount }) {
      const methods = methodsOf(db.edit("users", user_id) ?? userNotFound(user_id));
      const id = NEW_CERTIFICATE_IDS.find((candidate) => !methods.has(candidate));
      if (!id) throw new FatalToolError("too many certificates");
      const { stored, shown } = options.certificateAmount(amount);
      methods.set(id, dict({ source: "certificate", amount: stored, id }));
      return `Certificate ${id} added to user ${user_id} with amount ${str(shown)}.`;
    },
  }),

  tool({
    name: "update_reservation_baggages",
    kind: "write",
    topic: /\bbag|luggage|suitcase/i,
    description:
      "Set a reservation's checked bags, and charge for added ones that are not free. The customer must confirm first.",
    parameters: { reservation_id: RESERVATION_ID, ...BAGS, payment_id: PAYMENT_ID },
    run(db, { reservation_id, total_baggages, nonfree_baggages, payment_id }) {
      const reservation = reservationOf(db, reservation_id);
      const added = subtract(nonfree_baggages, at(reservation, "nonfree_baggages"));
      payForUpdate(db, reservation, payment_id, added > 0 ? multiply(BAG_DOLLARS, added) : 0n);
      return db.show(
        "reservations",
        reservation.set("total_baggages", total_baggages).set("nonfree_baggages", nonfree_baggages),
      );
    },
  }),

  tool({
    name: "update_reservation_flights",
    kind: "write",
    topic: /flight|cabin|class|grade|chang|modif|move/i,
    description:
      "Change a reservation's flights or cabin, and settle the difference. It does not check the policy. The customer must confirm first.",
    parameters: {
      reservation_id: RESERVATION_ID,
      cabin: CABIN,
      flights: listOf(LEG, "Every flight of the new trip, in order, those that stay included."),
      payment_id: PAYMENT_ID,
    },
    run(db, { reservation_id, cabin, flights, payment_id }) {
      const reservation = reservationOf(db, reservation_id);
      const [booked, passengers] = [items(at(reservation, "flights")), at(reservation, "passengers")];
      const fares = items(flights).map((leg) => {
        const kept = booked.find((old) => ["flight_number", "date"].every((key) => equal(at(old, key), at(leg, key))));
        const keeps = kept && equal(cabin, at(reservation, "cabin"));
        const fare = keeps ? setFare(leg, at(kept, "price"), kept) : priceLeg(db, leg, cabin, passengers);
        return multiply(fare, countOf(passengers));
      });
      const paid = multiply(sum(booked.map((leg) => at(leg, "price"))), countOf(passengers));
      payForUpdate(db, reservation, payment_id, subtract(sum(fares), paid));
      if (options.storesCabin) reservation.set("cabin", cabin);
      return db.show("reservations", reservation.set("flights", flights));
    },
  }),

  tool({
    name: "update_reservation_passengers",
    kind: "write",
    topic: /passenger|name|travell?er/i,
    description: "Replace a reservation's passengers with as many others. The customer must confirm first.",
    parameters: { reservation_id: RESERVATION_ID, passengers: PASSENGERS },
    run(db, { reservation_id, passengers }) {
      const reservation = reservationOf(db, reservation_id);
      if (countOf(passengers) !== countOf(at(reservation, "passengers"))) fail("number of passengers does not match");
      return db.show("reservations", reservation.set("passengers", passengers));
    },
  }),
];

const countOf = (list: Value) => BigInt(items(list).length);
const methodsOf = (user: Value) => asDict(at(user, "payment_methods"));

function reservationOf(db: Database, id: Value): Dict {
  return db.edit("reservations", id) ?? fail("reservation not found", `Reservation ${str(id)} not found`);
}

/** Returns one passenger's fare, and writes it into the leg, which is then stored with whatever else it holds. */
function priceLeg(db: Database, leg: Value, cabin: Value, passengers: Value): Value {
  const flightNumber = at(leg, "flight_number");
  // A missing flight is refused before a missing date.
  const date = db.text("flights", flightNumber) === undefined ? null : at(leg, "date");
  const { flight, day } = dayOf(db, flightNumber, date);
  if (at(day, "status") !== "available") fail(`flight ${flightNumber} not available on date ${date}`);
  if (less(at(day, "available_seats", cabin), countOf(passengers))) fail(`not enough seats on flight ${flightNumber}`);
  return setFare(leg, at(day, "prices", cabin), flight);
}

/**
 * Takes seats from a flight. No tool gives them back, not even a cancellation. A flight's record is large, so the count
 * is edited in its text without parsing it. `priceLeg` has already checked that the count is there.
 */
function takeSeats(db: Database, leg: Value, cabin: Value, count: bigint): void {
  const id = asText(at(leg, "flight_number"));
  const text = db.text("flights", id) ?? "";
  const start = [at(leg, "date"), "available_seats", cabin].reduce<number>((from, key) => {
    const name = `${dumps(key)}: `;
    return text.indexOf(name, from) + name.length;
  }, text.indexOf('"dates": '));
  const rest = text.slice(start).replace(/^[^,}]+/, (seats) => dumps(subtract(loads(seats), count)));
  db.replace("flights", id, text.slice(0, start) + rest);
}

function setFare(leg: Value, fare: Value, flight: Value): Value {
  asDict(leg).set("price", fare).set("origin", at(flight, "origin")).set("destination", at(flight, "destination"));
  return fare;
}

function charge(user: Dict, entries: Value[], total: Numeric): void {
  const methods = methodsOf(user);
  // Each payment is checked against the starting balance, so a gift card that is listed twice can go below zero.
  const payments = entries.map((entry) => {
    const [id, amount] = [at(entry, "payment_id"), at(entry, "amount")];
    const method = find(methods, id) ?? fail(`payment method ${str(id)} not found`);
    const holdsFunds = ["gift_card", "certificate"].includes(String(at(method, "source")));
    if (holdsFunds && less(at(method, "amount"), amount)) fail(`not enough balance in payment method ${id}`);
    return { id, amount };
  });
  const paid = payments.reduce<Numeric>((soFar, { amount }) => add(soFar, amount), 0n);
  if (!equal(paid, total)) fail(`payment amount does not add up, total price is ${str(total)}, but paid ${str(paid)}`);

  for (const { id, amount } of payments) {
    // A certificate that is listed twice is gone the second time, so the call fails with the earlier debits kept.
    const method = asDict(at(methods, id));
    if (at(method, "source") === "gift_card") method.set("amount", subtract(at(method, "amount"), amount));
    if (at(method, "source") === "certificate") methods.delete(String(id));
  }
}

function payForUpdate(db: Database, reservation: Dict, payment_id: Value, amount: Numeric): void {
  const methods = methodsOf(db.edit("users", at(reservation, "user_id")) ?? null);
  const method = asDict(find(methods, payment_id) ?? fail("payment method not found"));
  if (at(method, "source") === "certificate") fail("certificate cannot be used to update reservation");
  if (at(method, "source") === "gift_card") {
    if (less(at(method, "amount"), amount)) fail("gift card balance is not enough");
    method.set("amount", subtract(at(method, "amount"), amount));
  }
  if (amount) asList(at(reservation, "payment_history")).push(dict({ payment_id, amount }));
}
