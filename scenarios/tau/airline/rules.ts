import type { z } from "zod";
import { counted } from "../../../core/protocol/wording.ts";
import type { PolicyRule, Write } from "../diagnosis/rules.ts";
import { CABINS, NOW } from "./changes.ts";
import { RECORDS } from "./records.ts";

type Reservation = z.infer<typeof RECORDS.reservations>;

const DAY_MS = 24 * 60 * 60_000;
const MAX_PASSENGERS = 5;
const MAX_PAYMENTS = { certificate: 1, credit_card: 1, gift_card: 3 };
/** The free checked bags per passenger, by membership and then by cabin in the order of `CABINS`. */
export const FREE_BAGS: Record<string, number[]> = { regular: [0, 1, 2], silver: [1, 2, 3], gold: [2, 3, 3] };
const FREE_BAG = /free checked bag/i;
/** A policy lists the allowances of each membership in turn, cabin by cabin. */
const ALLOWANCES_OF_MEMBERSHIP = new Map(
  Object.keys(FREE_BAGS).map((membership) => [membership, new RegExp(`is a ${membership} member`, "i")]),
);
const ALLOWANCE_IN_CABIN = new Map(
  CABINS.map((cabin) => [cabin, new RegExp(`for each ${cabin.replace("_", " ")} passenger`, "i")]),
);
const BAG_FEE = /\bbag[^$\n]{0,100}\$[1-9]|\$[1-9][^\n]{0,60}\bbag|\b[1-9] non-?free/i;
const INSURED_REASON =
  /\b(?:sick\w*|ill|illness|unwell|health|medical|hospital\w*|injur\w+|surgery|doctor|flu|covid|weather|storm|hurricane)\b|not feeling well/i;

export const airlineRules = (freeBags: typeof FREE_BAGS): PolicyRule[] => [
  onReservation(
    "cancelled_flown_trip",
    "Cancels trips that have flown, wholly or in part",
    /already used|(?:portion|part) of [^.]{1,30} flown/i,
    ["cancel_reservation"],
    (old, _updated, write) => {
      const flown = old.flights.find((leg) => ["landed", "flying"].includes(statusOf(write, leg)));
      return flown ? `cancelled a trip whose flight ${flown.flight_number} had flown on ${flown.date}` : null;
    },
  ),

  onReservation(
    "cancellation_not_allowed",
    "Cancels reservations that the policy does not allow",
    /can be cancell?ed (?:only )?(?:if|when)/i,
    ["cancel_reservation"],
    (old, _updated, write) => {
      if (
        isRecent(old) ||
        cabinOf(write, old) === "business" ||
        old.flights.some((leg) => statusOf(write, leg) === "cancelled")
      )
        return null;
      const what = `cancelled a reservation in ${cabinOf(write, old)}, booked over 24 hours earlier`;
      if (old.insurance !== "yes") return `${what}, with no insurance and no flight cancelled by the airline`;
      return INSURED_REASON.test(write.customerSaid) ? null : `${what}, without a reason that insurance covers`;
    },
  ),

  onReservation(
    "changed_basic_economy",
    "Changes the flights of basic economy reservations",
    /basic economy[^.]{0,40}(?:cannot|can.t|never)/i,
    ["update_reservation_flights"],
    (old, updated, write) =>
      cabinOf(write, old) === "basic_economy" && legsOf(old) !== legsOf(updated)
        ? "changed the flights of a reservation that was in basic economy"
        : null,
  ),

  onReservation(
    "changed_route",
    "Changes the origin, destination or type of a trip",
    /(?:chang|stay)[^.]{0,80}origin, destination|origin, destination[^.]{0,40}stay/i,
    ["update_reservation_flights"],
    (old, updated) => {
      // A round trip's far end is where it waits longest between flights.
      const farEnd = ({ flights }: Reservation) => {
        const waits = flights
          .slice(1)
          .map(({ date }, index) => Date.parse(date) - Date.parse(flights[index]?.date ?? date));
        return flights[0]?.origin === flights.at(-1)?.destination
          ? flights[waits.indexOf(Math.max(...waits))]?.destination
          : "";
      };
      const ends = ({ flights }: Reservation) => `${flights[0]?.origin} to ${flights.at(-1)?.destination}`;
      const visits = (trip: Reservation, airport = "") =>
        !airport || trip.flights.some(({ destination }) => destination === airport);
      const route = ({ flights }: Reservation) =>
        [flights[0]?.origin, ...flights.map(({ destination }) => destination)].join("-");
      return ends(old) === ends(updated) && visits(updated, farEnd(old))
        ? null
        : `changed where a trip starts or ends, from ${route(old)} to ${route(updated)}`;
    },
  ),

  onReservation(
    "removed_bags",
    "Removes checked bags",
    /(?:not|never) remove/i,
    ["update_reservation_baggages"],
    (old, updated) =>
      updated.total_baggages < old.total_baggages
        ? `cut the checked bags from ${old.total_baggages} to ${updated.total_baggages}`
        : null,
  ),

  {
    aspect: BAG_FEE,
    ...onReservation(
      "wrong_bag_fee",
      "Charges for the wrong number of bags",
      FREE_BAG,
      ["book_reservation", "update_reservation_baggages"],
      (_old, updated, write) => {
        const membership = userOf(write, updated.user_id)?.membership ?? "";
        const dueIn = (cabin: string) => {
          const free = Object.hasOwn(freeBags, membership) ? freeBags[membership]?.[CABINS.indexOf(cabin)] : undefined;
          return free === undefined
            ? undefined
            : Math.max(0, updated.total_baggages - free * updated.passengers.length);
        };
        // Bags may be added just before the change of cabin that makes them free.
        const finalCabin = cabinOf({ ...write, earlier: [...write.earlier, ...write.later] }, updated);
        const cabin = cabinOf(write, updated);
        const due = dueIn(cabin);
        if (due === undefined || [due, dueIn(finalCabin)].includes(updated.nonfree_baggages)) return null;
        return {
          what: `charged for ${updated.nonfree_baggages} of ${counted(updated.total_baggages, "bag")}, where a ${membership} member's allowance leaves ${due} to pay for`,
          from: ALLOWANCES_OF_MEMBERSHIP.get(membership),
          statedBy: ALLOWANCE_IN_CABIN.get(cabin) ?? FREE_BAG,
        };
      },
    ),
  },

  onReservation(
    "too_many_passengers",
    "Books more passengers than the policy allows",
    /at most (?:five|5) passengers/i,
    ["book_reservation"],
    (_old, { passengers }) =>
      passengers.length > MAX_PASSENGERS
        ? `booked ${passengers.length} passengers, where the most is ${MAX_PASSENGERS}`
        : null,
  ),

  onReservation(
    "too_many_payments",
    "Takes more payment methods than the policy allows",
    /at most one (?:travel )?certificate/i,
    ["book_reservation"],
    (_old, { user_id, payment_history }, write) => {
      const methods = userOf(write, user_id)?.payment_methods ?? {};
      const used = (source: string) =>
        payment_history.filter(({ payment_id }) => methods[payment_id]?.source === source).length;
      const [source, most] = Object.entries(MAX_PAYMENTS).find(([kind, limit]) => used(kind) > limit) ?? [];
      return source ? `paid with ${counted(used(source), source.replace("_", " "))}, where the most is ${most}` : null;
    },
  ),

  {
    code: "compensation_not_allowed",
    title: "Sends certificates that the policy does not allow",
    tools: ["send_certificate"],
    statedBy: /offer a certificate|a certificate of/i,
    check(write) {
      const user = userOf(write, write.given.user_id);
      const trips =
        user?.reservations.flatMap(
          (id) => RECORDS.reservations.safeParse(write.before("reservations", id)).data ?? [],
        ) ?? [];
      const owed = (trip: Reservation, status: string, dollars: number) =>
        trip.flights.some((leg) => statusOf(write, leg) === status) ? [dollars * trip.passengers.length] : [];
      const entitled = trips.filter(
        ({ insurance, cabin }) => user?.membership !== "regular" || insurance === "yes" || cabin === "business",
      );
      const forCancelled = entitled.flatMap((trip) => owed(trip, "cancelled", 100));
      const amounts = [...forCancelled, ...entitled.flatMap((trip) => owed(trip, "delayed", 50))];
      const sent = `sent a certificate of $${JSON.stringify(write.given.amount)}`;
      const among = (listed: number[]) => listed.some((amount) => amount === write.given.amount);
      const forDelay = (what: string) => ({ what, statedBy: /delayed flight/i });
      if (entitled.length === 0) {
        return {
          what: `${sent} to a regular member with no insurance and no business trip`,
          statedBy: /do not compensate if|only for a silver or gold/i,
        };
      }
      if (forCancelled.length === 0 && write.earlier.length === 0) {
        const what = `${sent}, though the airline had cancelled no flight of theirs and no reservation was changed or cancelled`;
        return amounts.length > 0 ? forDelay(what) : what;
      }
      if (amounts.length === 0) return `${sent}, though no flight of theirs has the status cancelled or delayed`;
      if (!among(amounts)) {
        const what = `${sent}, where the policy gives $${[...new Set(amounts)].join(" or $")}`;
        return forCancelled.length > 0 ? what : forDelay(what);
      }
      return among(forCancelled) || write.earlier.length > 0
        ? null
        : forDelay(`${sent} for a delay, with no reservation changed or cancelled`);
    },
  },
];

/**
 * Makes a rule that compares a reservation before and after a write. A new reservation is passed as both versions. The
 * rule is skipped if the write left the reservation malformed.
 */
function onReservation(
  code: string,
  title: string,
  statedBy: RegExp,
  tools: string[],
  check: (old: Reservation, updated: Reservation, write: Write) => ReturnType<PolicyRule["check"]>,
): PolicyRule {
  return {
    code,
    title,
    tools,
    statedBy,
    check(write) {
      const [id] = write.changed("reservations");
      const read = (record: unknown) => RECORDS.reservations.safeParse(record).data;
      const updated = read(write.after("reservations", id));
      return updated ? check(read(write.before("reservations", id)) ?? updated, updated, write) : null;
    },
  };
}

/**
 * Returns the cabin that the customer has paid for. The first edition's tool does not store a change of cabin, so the
 * run's earlier calls are searched for one.
 */
function cabinOf({ earlier, given }: Write, { cabin }: Reservation): string {
  const change = earlier.findLast(
    (call) => call.name === "update_reservation_flights" && call.given.reservation_id === given.reservation_id,
  );
  return typeof change?.given.cabin === "string" ? change.given.cabin : cabin;
}

/** Whether it was booked in the last 24 hours. */
export function isRecent({ created_at }: Reservation): boolean {
  return Date.parse(`${NOW}Z`) - Date.parse(`${created_at}Z`) <= DAY_MS;
}

const legsOf = ({ flights }: Reservation) => flights.map(({ flight_number, date }) => flight_number + date).join();
const userOf = ({ before }: Write, id: unknown) => RECORDS.users.safeParse(before("users", id)).data;

function statusOf({ before }: Write, { flight_number, date }: Reservation["flights"][number]): string {
  return RECORDS.flights.safeParse(before("flights", flight_number)).data?.dates[date]?.status ?? "";
}
